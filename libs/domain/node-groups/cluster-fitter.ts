import type { ClusterContents } from '../cluster/cluster-contents.js';
import { fitWorkload, nodesForCopies, type WorkloadFit } from '../fit/copies.js';
import type { HeldNodes } from '../fit/gangs/hold-gang.js';
import { Scratch } from '../fit/feasible-nodes.js';
import type { Extra, FitOptions } from '../fit/fit-options.js';
import { admissionIn, reservedByNode } from '../fit/reserved-state.js';
import { InvalidInput } from '../invalid-input.js';
import type { HyperNode } from '../kubernetes/objects.js';
import type { Amounts } from '../kubernetes/pod-requests.js';
import { fitInContext } from '../node-pools/fit-in-context.js';
import { holdWithScaleUp } from '../node-pools/hold-with-scale-up.js';
import { AssumedPods } from '../reservations/assumed-pods.js';
import type { ReservedPods } from '../reservations/reserved-pods.js';
import type { Steps } from '../steps.js';
import { tiersOf, type Workload } from '../workload/workload.js';
import { ClusterGroups } from './cluster-groups.js';
import type { NodeGroupCache } from './node-group.js';

/** A workload, perhaps confined to a node group. */
export interface GroupRequest {
  workload: Workload;
  nodeGroup?: string;
  include?: readonly Extra[];
}

/** What the hub knows that bears on a fit in one cluster. */
export interface Surroundings {
  contents: ClusterContents;
  /** The hub's node groups. */
  defined: readonly HyperNode[];
  /** In order of creation. */
  reserved: readonly ReservedPods[];
}

/** Fits in one cluster, and keeps what one fit can leave for the next: assumed pods, and the nodes of node groups. */
export class ClusterFitter {
  private assumed?: AssumedPods;
  private groups?: ClusterGroups;

  constructor(
    private readonly scratch = new Scratch(),
    private readonly groupCache?: NodeGroupCache,
  ) {}

  fit(surroundings: Surroundings, { workload, nodeGroup, include }: GroupRequest): WorkloadFit {
    const { contents, defined } = surroundings;
    const { state, errors } = contents;
    if (!state) return fitWorkload(contents, workload);
    const options = { ...this.optionsFor(surroundings), include };
    const usesTiers = tiersOf(workload).length > 0;
    if (nodeGroup === undefined) {
      const answer = fitInContext(contents, workload, options);
      return usesTiers ? asOldAsHyperNodes(answer, contents) : answer;
    }

    const scope = this.groupsIn(surroundings).resolve(nodeGroup, state.value.nodes);
    const notEvaluated = [...new Set(workload.podSets.flatMap((podSet) => podSet.notEvaluated))];
    if (scope instanceof InvalidInput) return { reasons: [scope.message], notEvaluated };
    if (!scope) {
      if (errors.hyperNodes) return { reasons: [whyNoHyperNodes(contents)], notEvaluated };
      const { stale, observationTime } = state;
      return {
        replicas: workload.podSets.length === 1 ? 0 : undefined,
        copies: 0,
        reasons: [`the cluster has no node group ${nodeGroup}`],
        notEvaluated,
        stale,
        observationTime,
      };
    }
    const answer = fitInContext(contents, workload, { ...options, scope });
    const isReported = !defined.some(({ metadata }) => metadata.name === nodeGroup);
    return usesTiers || isReported ? asOldAsHyperNodes(answer, contents) : answer;
  }

  /** For each pod set, the nodes on which to assume its share of so many copies. A string says why there are none. */
  nodesToAssume(
    surroundings: Surroundings,
    { workload, nodeGroup, include }: GroupRequest,
    copies: number,
  ): HeldNodes | string {
    const options = this.optionsFor(surroundings);
    if (include?.includes('scaleUp'))
      return holdWithScaleUp(surroundings.contents, workload, copies, options);
    const scope = nodeGroup === undefined ? undefined : options.scopeOf!(nodeGroup);
    return nodesForCopies(surroundings.contents, workload, copies, { ...options, scope });
  }

  reservedByNode(surroundings: Surroundings): Map<number, Amounts> | undefined {
    const { contents } = surroundings;
    return contents.state && reservedByNode(contents, this.optionsFor(surroundings), this.scratch);
  }

  /** Does ahead of a fit, in short steps, what changes have left to do for the reservations. */
  *assumeReserved(surroundings: Surroundings): Steps {
    const { contents, reserved } = surroundings;
    if (!contents.state) return;
    const options = this.optionsFor(surroundings);
    if (options.assumed)
      yield* options.assumed.prepare(reserved, admissionIn(contents, options), this.scratch);
  }

  groupsIn({ contents, defined }: Omit<Surroundings, 'reserved'>): ClusterGroups {
    const reported = contents.hyperNodes?.value.items;
    if (this.groups?.defined !== defined || this.groups.reported !== reported) {
      this.groups = new ClusterGroups(defined, reported, this.groupCache);
    }
    return this.groups;
  }

  private optionsFor(surroundings: Surroundings): FitOptions {
    const { contents, reserved } = surroundings;
    const state = contents.state!.value;
    if (reserved.length === 0) this.assumed = undefined;
    else if (this.assumed?.state !== state) this.assumed = new AssumedPods(state);
    const groups = this.groupsIn(surroundings);
    return {
      reserved,
      assumed: this.assumed,
      scratch: this.scratch,
      groupsVersion: groups,
      tierDomains(level) {
        const domains = groups.domainsUpTo(level, state.nodes);
        if (contents.hyperNodes) return domains;
        const gap = whyNoHyperNodes(contents);
        if (typeof domains === 'string' || !domains.codes.some((code) => code >= 0)) return gap;
        const note = `the hub's node groups stand for the cluster's, since ${gap}`;
        return { ...domains, notEvaluated: [...(domains.notEvaluated ?? []), note] };
      },
      scopeOf(name) {
        const scope = groups.resolve(name, state.nodes);
        return scope instanceof InvalidInput ? undefined : scope;
      },
    };
  }
}

function whyNoHyperNodes({ errors: { hyperNodes: error } }: ClusterContents): string {
  return `its HyperNodes are not known${error ? `: ${error.reason}: ${error.message}` : ''}`;
}

function asOldAsHyperNodes(answer: WorkloadFit, { hyperNodes }: ClusterContents): WorkloadFit {
  if (!hyperNodes?.stale) return answer;
  const note = `HyperNodes: changes since ${hyperNodes.observationTime}`;
  return { ...answer, stale: true, notEvaluated: [...answer.notEvaluated, note] };
}

import type { ClusterContents } from '../cluster/cluster-contents.js';
import type { ClusterState } from '../cluster/cluster-state.js';
import { addAmounts, type Amounts } from '../kubernetes/pod-requests.js';
import { withArrivedNodesHeld } from '../node-pools/promised-nodes.js';
import { type Admission, AssumedPods } from '../reservations/assumed-pods.js';
import type { Assumption } from '../reservations/displaced-pods.js';
import { admissionInputs, admit } from './admission/admit.js';
import { ClusterObjects } from './admission/cluster-objects.js';
import type { Scratch } from './feasible-nodes.js';
import type { FitOptions } from './fit-options.js';

/** The cluster's state with the reserved pods assumed, but for those of the last few reservations. */
export function withReserved(
  contents: ClusterContents,
  options: FitOptions,
  except: number,
  scratch: Scratch,
): { state: ClusterState | undefined; assumptions: Assumption[] } {
  const real = contents.state!.value;
  const { reserved = [] } = options;
  if (reserved.length === 0) return { state: real, assumptions: [] };
  const assumed = options.assumed ?? new AssumedPods(real);
  assumed.update(reserved, admissionIn(contents, options), scratch);
  const assumptions = assumed.assumptionsOf(reserved);
  const state = assumed.stateWith(assumptions, except, scratch);
  const kept = assumptions.slice(0, assumptions.length - except);
  return { state: state && withArrivedNodesHeld(contents, state, kept, scratch), assumptions };
}

/** By slot, what the reserved pods request on the nodes that they are assumed on. Undefined if that cannot be worked out. */
export function reservedByNode(
  contents: ClusterContents,
  options: FitOptions,
  scratch: Scratch,
): Map<number, Amounts> | undefined {
  const real = contents.state!.value;
  const { state } = withReserved(contents, options, 0, scratch);
  if (!state) return undefined;
  const reserved = new Map<number, Amounts>();
  for (const slot of real.nodes.order) {
    if (state.requestedOn(slot, 'pods') === real.requestedOn(slot, 'pods')) continue;
    const amounts = new Map(state.requestsOn(slot));
    addAmounts(amounts, real.requestsOn(slot), -1);
    reserved.set(slot, new Map([...amounts].filter(([, amount]) => amount > 0n)));
  }
  return reserved;
}

export function admissionIn(contents: ClusterContents, { scopeOf, groupsVersion }: FitOptions): Admission {
  return {
    inputs: [groupsVersion, ...admissionInputs(contents)],
    // Room reserved in a group that has since gone is still reserved, anywhere in the cluster.
    requestOf: ({ podSet, nodeGroup }) => ({
      ...admit(podSet, new ClusterObjects(contents)),
      scope: nodeGroup === undefined ? undefined : scopeOf?.(nodeGroup),
    }),
  };
}

import type { ClusterContents } from '../../cluster/cluster-contents.js';
import type { ClusterState } from '../../cluster/cluster-state.js';
import type { TopologyLevel } from '../../workload/topology.js';
import type { Workload } from '../../workload/workload.js';
import type { FitOptions } from '../fit-options.js';
import { stateFor } from '../nominated-pods.js';
import { prepare, type Prepared, type Uncounted } from '../prepare.js';
import { type Domains, domainsByLabel } from './domains.js';
import { type Gang, gangOf } from './members.js';
import { type Part, partsOf, type Together } from './parts.js';

/** A gang in one state of a cluster, ready to be packed. */
export interface Problem {
  gang: Gang;
  rules: Together[];
  parts: Part[];
}

/** Its `state` holds the room of nominated pods too. */
export interface PreparedGang extends Prepared {
  problemIn: (state: ClusterState) => Problem;
}

/** Pod sets with a count of 0 take no part. */
export function prepareGang(
  contents: ClusterContents,
  { podSets, together = [] }: Workload,
  options: FitOptions,
): PreparedGang | Uncounted {
  const present = podSets.filter(({ count }) => count > 0);
  const prepared = prepare(contents, present, options);
  if ('reasons' in prepared) return prepared;
  const { notEvaluated, age, scratch } = prepared;
  const uncounted = (reason: string): Uncounted => ({
    reasons: [reason],
    notEvaluated: [...notEvaluated],
    ...age,
  });
  if (present.length === 0) return uncounted('the workload has no pods');

  const groups: { positions: number[]; domains: Domains }[] = [];
  for (const { podSets: indexes, within } of together) {
    const positions = indexes.map((index) => present.indexOf(podSets[index]!)).filter((at) => at >= 0);
    if (positions.length === 0) continue;
    const domains = domainsAt(within, prepared.state, options);
    if (typeof domains === 'string') return uncounted(domains);
    for (const note of domains.notEvaluated ?? []) notEvaluated.add(note);
    groups.push({ positions, domains });
  }

  const requests = prepared.podSets.map(({ admitted }) => ({ ...admitted, scope: options.scope }));
  // Nominated pods that any of the pod sets has to respect hold their room against all of them.
  const lowest = requests.reduce((a, b) => ((b.priority ?? -Infinity) < (a.priority ?? -Infinity) ? b : a));
  return {
    ...prepared,
    state: stateFor(prepared.state, lowest),
    problemIn(state) {
      const gang = gangOf(state, requests, scratch, notEvaluated);
      const rules = groups.map(({ positions, domains }) => ({
        members: positions.map((at) => gang.members[at]!),
        domains,
      }));
      return { gang, rules, parts: partsOf(gang.members, rules) };
    },
  };
}

function domainsAt(level: TopologyLevel, { nodes }: ClusterState, options: FitOptions): Domains | string {
  if ('label' in level) return domainsByLabel(nodes, level.label);
  return options.tierDomains?.(level) ?? 'its HyperNodes are not known';
}

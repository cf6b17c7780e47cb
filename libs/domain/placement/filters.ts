import type { Fit } from '../fit/fit.js';
import { doesNotTolerate } from '../fit/filters/taints.js';
import type { Requirement } from '../kubernetes/objects.js';
import { matchesLabels, satisfies } from '../kubernetes/label-selector.js';
import { own } from '../lookup.js';
import type { Candidate } from '../selection/candidate.js';
import { meetsProperty } from '../selection/property-selector.js';
import { ineligibility } from './eligibility.js';
import type { ClusterTerm, PlacementQuery, Policy } from './policy.js';

const SHOWN_VALUES = 5;
const LONGEST_LABEL_VALUE = 63;

export interface Objections {
  /** Against having any replica there. */
  toRunning: string[];
  /** Against new replicas. Those that run there may stay. */
  toScheduling: string[];
}

export function objectionsTo(cluster: Candidate, query: PlacementQuery, now: number, fit?: Fit): Objections {
  const { policy, maxAge, apiKinds = [], weights, replicas, division } = query;
  const toRunning = ineligibility(cluster, maxAge, now);
  const toScheduling: string[] = [];

  if (!policy.clusterNames) {
    for (const taint of cluster.taints) {
      if (!doesNotTolerate(taint, policy.tolerations)) continue;
      const reason = `untolerated taint ${taint.key}${taint.value ? `=${taint.value}` : ''}:${taint.effect}`;
      (taint.effect === 'NoExecute' ? toRunning : toScheduling).push(reason);
    }
  } else if (!policy.clusterNames.has(cluster.name)) toRunning.push('not in clusterNames');

  const mismatches = affinityMismatches(policy.required, cluster);
  if (mismatches.length > 0) {
    // Replicas use up the very figures that they were placed by, and must not drive themselves away.
    (matchesByLabel(policy, cluster) ? toScheduling : toRunning).push(...mismatches);
  }

  for (const kind of apiKinds) {
    if (!cluster.apiKinds) toRunning.push(`it has not reported whether it serves ${kind}`);
    else if (!cluster.apiKinds.has(kind)) toRunning.push(`it does not serve ${kind}`);
  }
  if (weights && !own(weights, cluster.name)) toRunning.push('it has no weight');

  const needed = division === 'Duplicated' ? (replicas ?? 1) : 1;
  if (fit && fit.replicas === undefined) toScheduling.push(...fit.reasons);
  else if (fit && fit.replicas! < needed && !own(query.current, cluster.name)) {
    const count = fit.replicas === 0 ? 'no replica fits' : `only ${fit.replicas} of ${needed} replicas fit`;
    toScheduling.push(count, ...fit.reasons);
  }
  return { toRunning, toScheduling };
}

/** Whether the labels alone would meet the required affinity. */
export function matchesByLabel({ required }: Policy, cluster: Candidate): boolean {
  return required.length === 0 || required.some(({ labels }) => matchesLabels(labels, cluster.labels));
}

/** Nothing if any term matches, and otherwise each expression that fails. */
function affinityMismatches(terms: readonly ClusterTerm[], cluster: Candidate): string[] {
  const reasons: string[] = [];
  for (const [index, { labels, properties }] of terms.entries()) {
    const before = reasons.length;
    const prefix = terms.length > 1 ? `term ${index + 1}: ` : '';
    for (const requirement of labels) {
      const value = own(cluster.labels, requirement.key);
      if (satisfies(requirement, value)) continue;
      reasons.push(`${prefix}label ${requirement.key} is ${value ?? 'absent'}; needs ${spell(requirement)}`);
    }
    for (const requirement of properties) {
      if (meetsProperty(requirement, cluster)) continue;
      const { name, operator, text } = requirement;
      reasons.push(
        `${prefix}${name} is ${cluster.property(name)?.text ?? 'absent'}; needs ${operator} ${text}`,
      );
    }
    if (reasons.length === before) return [];
  }
  return reasons;
}

function spell({ operator, values = [] }: Requirement): string {
  if (values.length === 0) return operator;
  const shown = values.slice(0, SHOWN_VALUES).map((value) => value.slice(0, LONGEST_LABEL_VALUE));
  return `${operator} (${shown.join(', ')}${values.length > SHOWN_VALUES ? ', ...' : ''})`;
}

import { doesNotTolerate } from '../kubernetes/taints.js';
import type { Requirement } from '../kubernetes/objects.js';
import { matchesLabels, satisfies } from '../kubernetes/label-selector.js';
import { own } from '../lookup.js';
import { SCALE_UP } from '../node-pools/scale-up.js';
import type { Candidate } from '../selection/candidate.js';
import { meetsProperty } from '../selection/property-selector.js';
import { outageOf } from './eligibility.js';
import type { ClusterFit, ClusterTerm, PlacementQuery, Policy, Tolerated } from './policy.js';

const SHOWN_VALUES = 5;
const LONGEST_LABEL_VALUE = 63;

export interface Objections {
  /** Reasons to have no replica there, as with a NoExecute taint. */
  toRunning: string[];
  /** Reasons to add no replica there, as with a NoSchedule taint. The current ones may stay. */
  toScheduling: string[];
  /** Set while the cluster is not eligible and its current replicas wait for it to recover. */
  tolerated?: Tolerated;
}

/** Runs every filter but fit, which costs far more and is left for the clusters that pass these. */
export function objectionsTo(cluster: Candidate, query: PlacementQuery, now: number): Objections {
  const { policy, maxAge, tolerationSeconds, apiKinds = [], weights } = query;
  const toRunning: string[] = [];
  const toScheduling: string[] = [];
  let tolerated: Tolerated | undefined;

  const outage = outageOf(cluster, maxAge, now);
  if (outage) {
    const until = outage.since + tolerationSeconds * 1000;
    if (!own(query.current, cluster.name)) toRunning.push(...outage.reasons);
    else if (now >= until) {
      toRunning.push(
        ...outage.reasons,
        `not eligible for tolerationSeconds (${tolerationSeconds}) or longer`,
      );
    } else {
      toScheduling.push(...outage.reasons);
      tolerated = { reasons: outage.reasons, until: new Date(until).toISOString() };
    }
  }

  if (!policy.clusterNames) {
    for (const taint of cluster.taints) {
      if (!doesNotTolerate(taint, policy.tolerations)) continue;
      const reason = `untolerated taint ${taint.key}${taint.value ? `=${taint.value}` : ''}:${taint.effect}`;
      (taint.effect === 'NoExecute' ? toRunning : toScheduling).push(reason);
    }
  } else if (!policy.clusterNames.has(cluster.name)) toRunning.push('not in clusterNames');

  const mismatches = affinityMismatches(policy.required, cluster);
  if (mismatches.length > 0) {
    // Running replicas lower figures such as available CPU, so a failed property expression evicts nothing.
    (matchesByLabel(policy, cluster) ? toScheduling : toRunning).push(...mismatches);
  }

  for (const kind of apiKinds) {
    if (!cluster.apiKinds) toScheduling.push(`it has not reported whether it serves ${kind}`);
    else if (!cluster.apiKinds.has(kind)) toRunning.push(`it does not serve ${kind}`);
  }
  if (weights && !own(weights, cluster.name)) toRunning.push('it has no weight');
  return { toRunning, toScheduling, tolerated };
}

/** How many more fit, in the query's unit. */
export function roomOf(
  fit: Pick<ClusterFit, 'copies' | 'replicas'>,
  { unit }: Pick<PlacementQuery, 'unit'>,
): number | undefined {
  return unit === 'copy' ? fit.copies : fit.replicas;
}

/** Why a cluster without current replicas has too little room to be selected. Empty if it has enough. */
export function lackOfRoom(fit: ClusterFit, query: PlacementQuery): string[] {
  const { division, replicas = 1, unit = 'replica' } = query;
  const [room, needed] = [roomOf(fit.withScaleUp ?? fit, query), division === 'Duplicated' ? replicas : 1];
  if (room === undefined) return fit.reasons;
  if (room >= needed) return [];
  const units = unit === 'copy' ? 'copies' : 'replicas';
  return [room === 0 ? `no ${unit} fits` : `only ${room} of ${needed} ${units} fit`, ...shortageReasons(fit)];
}

/** What keeps more out, now and on new nodes. */
export function shortageReasons({ reasons, notEvaluated }: ClusterFit): string[] {
  return [...reasons, ...notEvaluated.filter((note) => note.startsWith(SCALE_UP))];
}

/** Whether the labels alone would meet the required affinity. */
export function matchesByLabel({ required }: Policy, cluster: Candidate): boolean {
  return required.length === 0 || required.some(({ labels }) => matchesLabels(labels, cluster.labels));
}

/** Each expression that fails. Terms are ORed, so the list is empty if any one term matches. */
function affinityMismatches(terms: readonly ClusterTerm[], cluster: Candidate): string[] {
  const reasons: string[] = [];
  for (const [index, term] of terms.entries()) {
    const mismatches = mismatchesOf(term, cluster);
    if (mismatches.length === 0) return [];
    reasons.push(...mismatches.map((each) => (terms.length > 1 ? `term ${index + 1}: ${each}` : each)));
  }
  return reasons;
}

export function mismatchesOf({ labels, properties }: ClusterTerm, cluster: Candidate): string[] {
  const reasons: string[] = [];
  for (const requirement of labels) {
    const value = own(cluster.labels, requirement.key);
    if (satisfies(requirement, value)) continue;
    reasons.push(`label ${requirement.key} is ${value ?? 'absent'}; needs ${spell(requirement)}`);
  }
  for (const requirement of properties) {
    if (meetsProperty(requirement, cluster)) continue;
    const { name, operator, text } = requirement;
    reasons.push(`${name} is ${cluster.property(name)?.text ?? 'absent'}; needs ${operator} ${text}`);
  }
  return reasons;
}

function spell({ operator, values = [] }: Requirement): string {
  if (values.length === 0) return operator;
  const shown = values.slice(0, SHOWN_VALUES).map((value) => value.slice(0, LONGEST_LABEL_VALUE));
  return `${operator} (${shown.join(', ')}${values.length > SHOWN_VALUES ? ', ...' : ''})`;
}

// How far the pods in a cluster have drained its reservations. A worker stores the result with the cluster's summary,
// so every api process has the same, and has it together with the pods.
import type { ClusterState } from '../cluster/cluster-state.js';
import { NO_NODE } from '../cluster/pod-counts.js';
import type { PodInfo } from '../cluster/pod-info.js';
import { getOrCreate } from '../lookup.js';
import type { Steps } from '../steps.js';
import { NO_MATCH, PodMatcher, podSetsIn } from './pod-matcher.js';
import {
  type Baseline,
  podCountsOf,
  type PodsByMatch,
  type Progress,
  type StoredReservation,
  total,
} from './reservation.js';
import { reservedWorkload } from './reserved-workload.js';

/** What draining needs of a reservation, and what never changes. */
export interface DrainRules {
  id: string;
  matcher: PodMatcher;
  /** For each pod set, the pods that were reserved. */
  reserved: number[];
  /** For each pod set, the first that schedules just like it. */
  likeness: number[];
  baseline?: Baseline;
}

export interface Draining {
  rules: DrainRules;
  progress: Progress;
  /** The different pods that its matcher selects. */
  pods: readonly PodInfo[];
}

/** The reservations that a pod counts for, newest first. Pods that count for the same ones share the object. */
interface Claim {
  id: string;
  match: string;
  older?: Claim;
}

type Outcome = { drained: number[]; ceded?: Progress['ceded'] };

export function drainRulesOf(reservation: StoredReservation): DrainRules {
  const { podSets } = reservedWorkload(reservation);
  const keys = podSets.length > 1 ? podSets.map(({ key }) => key()) : [''];
  return {
    id: reservation.id,
    matcher: new PodMatcher(reservation, podSets),
    reserved: podCountsOf(reservation),
    likeness: keys.map((key) => keys.indexOf(key)),
    baseline: reservation.atGrant?.baseline,
  };
}

/** Takes the reservations oldest first, and gives the progress of each. */
export function* drain(state: ClusterState, reservations: readonly Draining[]): Steps<Progress[]> {
  const known = new Map<PodInfo, number>();
  const boundOf = (pod: PodInfo): number =>
    getOrCreate(known, pod, () => {
      let bound = 0;
      for (const [slot, count] of state.pods.countsOf(pod) ?? [])
        if (slot !== NO_NODE && state.nodes.at(slot)) bound += count;
      return bound;
    });
  const createdOf = (pod: PodInfo, matcher: PodMatcher): number =>
    boundOf(pod) + (matcher.isInTheirNamespace(pod) ? (state.pods.countsOf(pod)?.get(NO_NODE) ?? 0) : 0);

  const bound = yield* drainBy(boundOf, reservations);
  const created = yield* drainBy(createdOf, reservations);
  return reservations.map(({ rules: { id } }) => {
    const { drained, ceded } = bound.get(id)!;
    const pending = created.get(id)!.drained.map((pods, index) => Math.max(0, pods - drained[index]!));
    return { bound: drained, pending, ...(ceded && { ceded }) };
  });
}

/**
 * A reservation's label is on its own pods only, so what they have drained stays drained. A selector also finds pods that
 * were there before, and those of a rolling update, so it is drained by how many more there are now than at the grant.
 */
function* drainBy(
  countOf: (pod: PodInfo, matcher: PodMatcher) => number,
  reservations: readonly Draining[],
): Steps<Map<string, Outcome>> {
  const outcomes = new Map<string, Outcome>();
  const claims = new Map<PodInfo, Claim>();
  for (const { rules, progress, pods } of reservations) {
    const { id, matcher, baseline } = rules;
    const found: PodsByMatch = {};
    const counts = new Map<Claim, number>();
    const made = new Map<string, Map<Claim | undefined, Claim>>();
    for (const pod of pods) {
      // A terminating pod's replacement is counted; counting both would let the room go too early.
      const count = pod.terminating ? 0 : countOf(pod, matcher);
      if (count === 0) continue;
      const [match, older] = [matcher.matchOf(pod), claims.get(pod)];
      found[match] = (found[match] ?? 0) + count;
      if (match === NO_MATCH) continue;
      const ofMatch = getOrCreate(made, match, () => new Map<Claim | undefined, Claim>());
      const claim = getOrCreate(ofMatch, older, () => ({ id, match, older }));
      claims.set(pod, claim);
      counts.set(claim, (counts.get(claim) ?? 0) + count);
    }

    if (baseline) {
      const ended = Object.entries(progress.ceded ?? {}).filter(([other]) => !outcomes.has(other));
      const ceded = Object.fromEntries([...ended, ...cededTo(outcomes, counts, baseline)]);
      const drained = shareOut(newPods(found, baseline, Object.values(ceded)), rules);
      outcomes.set(id, { drained, ceded: Object.keys(ceded).length > 0 ? ceded : undefined });
    } else {
      const drained = shareOut(found, rules).map((count, index) => Math.max(count, progress.bound[index]!));
      outcomes.set(id, { drained });
    }
    yield;
  }
  return outcomes;
}

/** Of the pods that a reservation shares with each older one, as many as have drained that one since the grant. */
function cededTo(
  outcomes: ReadonlyMap<string, Outcome>,
  counts: ReadonlyMap<Claim, number>,
  { drained: atGrant }: Baseline,
): Map<string, PodsByMatch> {
  const shared = new Map<string, { match: string; other: Claim; pods: number }>();
  for (const [{ match, older }, count] of counts) {
    for (let other = older; other; other = other.older) {
      const entry = { match, other, pods: 0 };
      getOrCreate(shared, `${match} ${other.id} ${other.match}`, () => entry).pods += count;
    }
  }
  const ceded = new Map<string, PodsByMatch>();
  for (const { match, other, pods } of shared.values()) {
    const { drained } = outcomes.get(other.id)!;
    const since = total(podSetsIn(other.match).map((at) => drained[at]! - (atGrant[other.id]?.[at] ?? 0)));
    if (since <= 0) continue;
    const toOther = getOrCreate(ceded, other.id, (): PodsByMatch => ({}));
    toOther[match] = (toOther[match] ?? 0) + Math.min(pods, since);
  }
  return ceded;
}

/** A pod that only stands in for a selected one of another shape, as in a rolling update, is not new. */
function newPods(found: PodsByMatch, { pods: before }: Baseline, ceded: PodsByMatch[]): PodsByMatch {
  const replaced = Math.max(0, (before[NO_MATCH] ?? 0) - (found[NO_MATCH] ?? 0));
  return Object.fromEntries(
    Object.entries(found).map(([match, pods]) => {
      const others = total([before, ...ceded].map((each) => each[match] ?? 0));
      return [match, Math.max(0, pods - others - replaced)];
    }),
  );
}

/**
 * For each pod set, the pods that are certainly its own. Of 3 pods that may be of 1 master or 4 workers, 2 are certainly
 * workers, and the master's room stays held. Pod sets that schedule alike are filled in order, since it makes no difference.
 */
function shareOut(pods: PodsByMatch, { reserved, likeness }: DrainRules): number[] {
  const left = [...reserved];
  const matches = Object.entries(pods).map(([match, count]) => ({ podSets: podSetsIn(match), count }));
  for (const { podSets, count } of matches.sort((a, b) => a.podSets.length - b.podSets.length)) {
    const open = podSets.map((index) => left[index]!);
    const [all, alike] = [total(open), podSets.every((index) => likeness[index] === likeness[podSets[0]!])];
    podSets.forEach((index, position) => {
      const others = alike ? total(open.slice(0, position)) : all - open[position]!;
      left[index] = Math.max(0, open[position]! - Math.max(0, count - others));
    });
  }
  return reserved.map((count, index) => count - left[index]!);
}

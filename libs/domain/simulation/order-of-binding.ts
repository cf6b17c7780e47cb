// Controllers make the displaced pods again in no fixed order, and the scheduler breaks ties at random. This looks for a
// proof that the outcome is the same every time: that each group of pods has its nodes to itself, or room to spare.
import type { ClusterState } from '../cluster/cluster-state.js';
import { countReplicas } from '../fit/counting/count.js';
import { foldLimits } from '../fit/counting/domain-limits.js';
import type { Scratch } from '../fit/feasible-nodes.js';
import { runFilters } from '../fit/filters/filters.js';
import { sharesHostPort } from '../fit/filters/host-ports.js';
import type { Amounts } from '../kubernetes/pod-requests.js';
import { getOrCreate } from '../lookup.js';
import type { Steps } from '../steps.js';
import { cannotAllBeClosed, type Contest } from './blocking.js';
import type { Displaced } from './displaced.js';
import type { Rebinder } from './rebinder.js';

/** Groups of pods that are looked at one by one. With more, the outcome counts as uncertain. */
const MAX_GROUPS = 2000;
const ONE_SLOT: Amounts = new Map([['pods', 1n]]);

/** What the pods that may come to some nodes take together. */
class Demand {
  readonly groups: Displaced[] = [];
  readonly amounts = new Map<string, number>();
  /** Of each resource, the most that one pod takes. */
  readonly largest = new Map<string, number>();
  claims = 0;

  add(displaced: Displaced): void {
    const { pod, count, claims } = displaced;
    this.groups.push(displaced);
    this.claims += count * claims.length;
    for (const [resource, each] of pod.requests) {
      this.amounts.set(resource, (this.amounts.get(resource) ?? 0) + count * Number(each));
      this.largest.set(resource, Math.max(this.largest.get(resource) ?? 0, Number(each)));
    }
  }
}

/** For pods that `rebinder` has bound as far as it could. */
export function* dependsOnOrder(
  all: readonly Displaced[],
  rebinder: Rebinder,
  scratch: Scratch,
): Steps<boolean> {
  const { base } = rebinder;
  const [isRuled, room] = [new Set<Displaced>(), new Map<Displaced, number>()];
  const roomAlone = (each: Displaced): number =>
    getOrCreate(room, each, () => {
      if (each.request.resources.refusals.length > 0) return 0;
      const { replicas, orderDependent } = countReplicas(runFilters(base, each.request, scratch));
      return orderDependent && each.count > 1 ? NaN : replicas;
    });

  // Pods that no node takes, even with all the room to themselves, are in nobody's way.
  const byNodes = new Map<Int32Array, Demand>();
  const moving = new Set<Displaced>();
  for (const each of all) {
    if (!rebinder.isPlain(each)) isRuled.add(each);
    if (room.size > MAX_GROUPS) return true;
    if (each.missing < each.count || roomAlone(each) !== 0) {
      moving.add(each);
      getOrCreate(byNodes, rebinder.nodesAllowedFor(each), () => new Demand()).add(each);
    }
    yield;
  }
  if (isRuled.size > MAX_GROUPS || byNodes.size > MAX_GROUPS) return true;
  const withRules = [...isRuled].filter((each) => moving.has(each));
  const movingPods = new Map<object, number>();
  for (const { pod } of moving) movingPods.set(pod, (movingPods.get(pod) ?? 0) + 1);
  for (const each of isRuled) {
    if (isEntangled(each, moving.has(each), withRules, movingPods, base)) return true;
    yield;
  }

  for (const [slots, own] of byNodes) {
    const rivals = yield* demandNear(slots, byNodes, base);
    const forLargest = Array.from(own.largest, ([name, each]) => contestFor(name, each, rivals, base));
    const haveAllRoom = cannotAllBeClosed(slots, forLargest);
    for (const each of own.groups) {
      if (haveAllRoom && !isRuled.has(each)) continue;
      const alone = room.size > MAX_GROUPS ? NaN : roomAlone(each);
      if (Number.isNaN(alone)) return true;
      const isAlone = rivals.length === 1 && own.groups.length === 1;
      if (!isAlone && !hasRoomToSpare(each, alone, rivals, base, scratch)) return true;
      yield;
    }
  }
  return false;
}

/** The demands on any of these nodes. */
function* demandNear(
  slots: Int32Array,
  all: Map<Int32Array, Demand>,
  { nodes }: ClusterState,
): Steps<Demand[]> {
  const isOurs = new Uint8Array(nodes.slotCount);
  for (const node of slots) isOurs[node] = 1;
  yield;
  return [...all].flatMap(([theirs, demand]) => (theirs.some((node) => isOurs[node]) ? [demand] : []));
}

function contestFor(resource: string, each: number, rivals: readonly Demand[], base: ClusterState): Contest {
  const demand = rivals.reduce((sum, { amounts }) => sum + (amounts.get(resource) ?? 0), 0);
  return { free: base.free(resource), each, demand };
}

/** Whether a rule of these pods is about other displaced pods, or they may want the same port or free volume. */
function isEntangled(
  displaced: Displaced,
  isMoving: boolean,
  withRules: readonly Displaced[],
  movingPods: ReadonlyMap<object, number>,
  { pods }: ClusterState,
): boolean {
  const { podSet, volumes } = displaced.request;
  const rules = [...podSet.affinity, ...podSet.spread, ...(isMoving ? podSet.antiAffinity : [])];
  const others = (pod: object): number =>
    (movingPods.get(pod) ?? 0) - Number(isMoving && pod === displaced.pod);
  const selectsOthers = rules.some(({ selector }) =>
    selector.candidatesIn(pods.root).some(({ pod }) => others(pod) > 0 && selector.selects(pod)),
  );
  if (selectsOthers || !isMoving) return selectsOthers;
  const seeksVolume = volumes?.claims.some(({ search }) => search?.pools.length) ?? false;
  return withRules.some(
    (other) =>
      other !== displaced && (sharesHostPort(other.pod, podSet) || (seeksVolume && other.claims.length > 0)),
  );
}

/** Whether the pods get what they would get alone, whatever their rivals do. */
function hasRoomToSpare(
  displaced: Displaced,
  alone: number,
  rivals: readonly Demand[],
  base: ClusterState,
  scratch: Scratch,
): boolean {
  const { request, count, claims, pod } = displaced;
  // What the rules alone leave of each node is one more resource, which rivals take only with their volumes.
  const byRules = runFilters(
    base,
    { ...request, resources: { ...request.resources, requests: ONE_SLOT } },
    scratch,
  );
  const limits = foldLimits(byRules.feasible, byRules.limits);
  const open = byRules.feasible.open();
  const rivalClaims =
    claims.length > 0 ? rivals.reduce((sum, each) => sum + each.claims, 0) - count * claims.length : 0;
  if (limits.length === 0 && alone - rivalClaims - placesLost(displaced, rivals) >= count) return true;

  const contests = Array.from(pod.requests, ([name, amount]): Contest => {
    const contest = contestFor(name, Number(amount), rivals, base);
    return { ...contest, demand: contest.demand - contest.each };
  });
  contests.push({ free: byRules.feasible.copyOfReplicas(), each: 1, demand: count - 1 + rivalClaims });
  const domains = new Map<string, number[]>();
  for (const node of open)
    getOrCreate(domains, limits.map(({ codes }) => codes[node]).join(), () => []).push(node);
  return [...domains.values()].every((slots) => cannotAllBeClosed(slots, contests));
}

/** The most places that the pods lose, if each rival pod does the worst that its size allows. */
function placesLost(displaced: Displaced, rivals: readonly Demand[]): number {
  if (rivals.reduce((sum, { groups }) => sum + groups.length, 0) > MAX_GROUPS) return Infinity;
  const requests = [...displaced.pod.requests];
  let lost = 0;
  for (const other of rivals.flatMap(({ groups }) => groups)) {
    const ratios = requests.map(([name, each]) => Number(other.pod.requests.get(name) ?? 0n) / Number(each));
    if (other !== displaced) lost += other.count * Math.ceil(Math.max(...ratios));
  }
  return lost;
}

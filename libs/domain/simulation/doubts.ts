// What a real loss of nodes would do that the simulation does not.
import type { Scratch } from '../fit/feasible-nodes.js';
import { runFilters } from '../fit/filters/filters.js';
import { nominationsAgainst } from '../fit/nominated-pods.js';
import { requestOf } from '../fit/pod-request.js';
import { canPreempt, gainsByPreemption } from '../fit/preemption/preemption.js';
import { totalOf } from '../fit/prepare.js';
import { plural } from '../fit/reasons.js';
import { countReplicas } from '../fit/counting/count.js';
import { MAX_WAITING_KINDS, waitingPods } from '../pending/waiting-pods.js';
import type { Steps } from '../steps.js';
import type { Displaced } from './displaced.js';
import type { FrozenCluster } from './frozen-cluster.js';
import type { Rebinder } from './rebinder.js';

/** Past so many groups of stranded pods, any that could preempt is taken to. */
const MAX_PREEMPTORS = 200;

interface Run {
  cluster: FrozenCluster;
  /** Of the lost nodes. */
  slots: Int32Array;
  displaced: readonly Displaced[];
  rebinder: Rebinder;
  scratch: Scratch;
}

export function* doubtsAbout(run: Run): Steps<{ notes: string[]; mayChangeCount: boolean }> {
  if (run.displaced.length === 0) return { notes: [], mayChangeCount: false };
  const ofOrder = [yield* preemption(run), yield* earlierPending(run)].filter((note) => note !== undefined);
  const { claims } = run.cluster.state.pods;
  const others = [
    ...(run.cluster.contents.warnings ?? []),
    claims.areReported ? undefined : "pods' volumes: the cluster's agent does not report them",
    lingeringDomains(run),
    devices(run),
  ];
  return {
    notes: [...ofOrder, ...others.filter((note) => note !== undefined)],
    mayChangeCount: ofOrder.length > 0,
  };
}

function* preemption({ displaced, rebinder: { state }, scratch }: Run): Steps<string | undefined> {
  let tried = 0;
  for (const each of displaced) {
    if (each.missing === 0 || !state.priorities.hasPodsBelow(each.pod.priority ?? -Infinity)) continue;
    const { request } = each;
    if (request.resources.refusals.length > 0 || !canPreempt(state, request)) continue;
    if (++tried > MAX_PREEMPTORS || gainsByPreemption(state, request, scratch, 0).gains)
      return 'some stranded pods could preempt pods of lower priority, which would then be stranded in their place';
    yield;
  }
  return undefined;
}

function* earlierPending({ cluster, rebinder: { base }, scratch }: Run): Steps<string | undefined> {
  const rivals: { count: number }[] = [...nominationsAgainst(cluster.state)];
  for (const [index, each] of waitingPods(cluster.state).entries()) {
    if (
      index >= MAX_WAITING_KINDS ||
      countReplicas(runFilters(base, requestOf(each.pod), scratch)).replicas > 0
    )
      rivals.push(each);
    yield;
  }
  return rivals.length > 0
    ? `the room may also go to ${plural(totalOf(rivals), 'pod')} that had no node before`
    : undefined;
}

/** A node that fails or is drained stays in the API, and by default a spread still counts its domain. */
function lingeringDomains({ cluster, displaced, rebinder }: Run): string | undefined {
  const keys = new Set<string>();
  for (const { pod } of displaced) {
    for (const { topologyKey, nodeTaintsPolicy } of pod.constraints?.topologySpreadConstraints ?? [])
      if (nodeTaintsPolicy !== 'Honor') keys.add(topologyKey);
  }
  const vanishing = [...keys].filter(
    (key) => rebinder.base.nodes.label(key).distinct < cluster.state.nodes.label(key).distinct,
  );
  return vanishing.length > 0
    ? `until the lost nodes are deleted, a spread over ${vanishing.sort().slice(0, 3).join(', ')} still counts them and may strand more pods`
    : undefined;
}

function devices({ cluster: { contents, state }, slots }: Run): string | undefined {
  const slices = contents.resourceSlices?.value.items ?? [];
  const names = new Set(slices.length > 0 ? Array.from(slots, (slot) => state.nodes.names[slot]) : []);
  return slices.some(({ spec }) => !spec.nodeName || names.has(spec.nodeName))
    ? 'DRA devices: pods that use them are bound again as if they needed none'
    : undefined;
}

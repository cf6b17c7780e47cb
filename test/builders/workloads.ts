import { workloadSchema } from '#contracts/workload.js';
import type { ClusterContents } from '#domain/cluster/cluster-contents.js';
import { preparePodSet } from '#domain/workload/pod-set.js';
import type { Node, Pod } from '#domain/kubernetes/objects.js';
import { ObjectList } from '#domain/cluster/object-list.js';
import { trimNode } from '#domain/kubernetes/trim.js';
import { StateView } from '#domain/replica/views.js';
import { CAPABILITIES, type Capability } from '#domain/snapshot/capabilities.js';
import { groupPods, type IdenticalPods } from '#domain/snapshot/identical-pods.js';
import { itemKey, type OptionalSectionName, type SectionItems } from '#domain/snapshot/sections.js';
import { type DeltaLine, encodeDelta } from '#domain/snapshot/stored-delta.js';

export const OBSERVED = '2026-01-01T00:00:00.000Z';

export function observed<T>(value: T, stale = false) {
  return { value, observationTime: OBSERVED, stale };
}

export function observedList<Item extends SectionItems[OptionalSectionName]>(items: Item[], stale = false) {
  const list = new ObjectList<Item>();
  for (const item of items) list.set(itemKey(item)!, item);
  return observed(list, stale);
}

/** What a worker makes of these two sections. */
export function viewOf(nodes: Node[], pods: IdenticalPods[], hasLedger = true, capabilities?: Capability[]) {
  const view = new StateView('per-container', hasLedger);
  for (const [section, items] of [
    ['nodes', nodes.map((node) => trimNode(node))],
    ['pods', pods],
  ] as const) {
    for (const line of encodeDelta(section, { items }).split('\n'))
      view.read({ section, first: 1, last: 1, capabilities }, JSON.parse(line) as DeltaLine)();
  }
  return view;
}

export function contentsOf(
  nodes: Node[],
  pods: Pod[] = [],
  rest: Partial<ClusterContents> = {},
): ClusterContents {
  const { state } = viewOf(nodes, groupPods(pods));
  return { nodes: observed(state.nodes), state: observed(state), errors: {}, ...rest };
}

/** A pod template labelled `app: web`. A device gets the limit that the API server demands. */
export function template(requests: object = {}, spec: object = {}, metadata: object = {}) {
  const devices = Object.entries(requests).filter(([name]) => name.includes('/'));
  const resources = { requests, ...(devices.length > 0 && { limits: Object.fromEntries(devices) }) };
  return {
    metadata: { labels: { app: 'web' }, ...metadata },
    spec: { containers: [{ name: 'app', resources }], ...spec },
  };
}

export function prepared(manifest: unknown, count?: number) {
  return preparePodSet(workloadSchema.parse(manifest).podSets[0]!.template, count);
}

/** As a current agent reports the cluster, with no objects in the sections that are not given. */
export function reportedContents(
  nodes: Node[],
  pods: Pod[] = [],
  rest: Partial<ClusterContents> = {},
): ClusterContents {
  const { state } = viewOf(nodes, groupPods(pods), false, [...CAPABILITIES]);
  const none = { nodePools: observedList([]), autoscalerStatus: observedList([]) };
  return { nodes: observed(state.nodes), state: observed(state), errors: {}, ...none, ...rest };
}

// What one cluster's pods request, by some key. The bound ones are those that the cluster's `requested` counts.
import type { ClusterContents } from '../cluster/cluster-contents.js';
import type { ClusterState } from '../cluster/cluster-state.js';
import { VIRTUAL } from '../cluster/node-info.js';
import { NO_NODE, type ReadonlyPodCounts } from '../cluster/pod-counts.js';
import type { ResourceQuota } from '../kubernetes/objects.js';
import type { Amounts } from '../kubernetes/pod-requests.js';
import { parseAmount } from '../kubernetes/quantity.js';
import { getOrCreate } from '../lookup.js';
import type { Steps } from '../steps.js';
import { knownFigures, NODE_FIGURES, type ReservedByNode, sumNodes } from '../summary/resource-figures.js';
import { type Grouping, keyOfPod, NO_KEY } from './usage-key.js';

export const USAGE_FIGURES = [...NODE_FIGURES, 'pending', 'quota', 'requestedUnderQuota'] as const;
export type UsageFigure = (typeof USAGE_FIGURES)[number];

const PODS_IN_A_STEP = 2000;
const QUOTA_KEY =
  /^(?:requests\.(?!storage$)(.+)|(?:count\/)?(pods)|(cpu|memory|ephemeral-storage|hugepages-.+))$/;

/** The figures of one key. */
export class Usage {
  nodes = 0;
  readonly byResource = new Map<string, Partial<Record<UsageFigure, bigint>>>();

  add(resource: string, figure: UsageFigure, amount: bigint): void {
    let sums = this.byResource.get(resource);
    if (!sums) this.byResource.set(resource, (sums = { requested: 0n, pending: 0n }));
    sums[figure] = (sums[figure] ?? 0n) + amount;
  }

  addRequests(figure: UsageFigure, requests: Amounts, pods: number): void {
    if (pods === 0) return;
    const times = BigInt(pods);
    for (const [resource, each] of requests) this.add(resource, figure, each * times);
  }

  addAll(other: Usage): void {
    this.nodes += other.nodes;
    for (const [resource, sums] of other.byResource)
      for (const figure in sums) this.add(resource, figure as UsageFigure, sums[figure as UsageFigure]!);
  }
}

/** All that it counts is read in its first step, and so is of one moment. */
export function* clusterUsage(
  contents: ClusterContents,
  grouping: Grouping,
  { namespaces, reserved }: { namespaces?: ReadonlySet<string>; reserved?: ReservedByNode } = {},
): Steps<Map<string, Usage>> {
  const state = contents.state!.value;
  const byKey = new Map<string, Usage>();
  const under = (key: string): Usage => getOrCreate(byKey, key, () => new Usage());
  const quotas = grouping.of === 'namespace' ? (contents.resourceQuotas?.value.items ?? []) : [];
  if (grouping.of === 'node-label') addNodes(state, grouping.label, reserved, under);

  const all = state.pods.all();
  const uncounted = uncountedSlots(state);
  const pending = all.map(({ counts }) => counts.get(NO_NODE) ?? 0);
  const bound = all.map(({ counts }, at) =>
    grouping.of === 'node-label' ? 0 : counts.total - pending[at]! - podsOn(counts, uncounted),
  );
  for (let at = 0; at < all.length; at++) {
    if (at % PODS_IN_A_STEP === PODS_IN_A_STEP - 1) yield;
    if (bound[at]! + pending[at]! === 0) continue;
    const { pod } = all[at]!;
    if (namespaces?.has(pod.namespace) === false) continue;
    const usage = under(keyOfPod(grouping, pod));
    usage.addRequests('requested', pod.requests, bound[at]!);
    usage.addRequests('pending', pod.requests, pending[at]!);
  }

  for (const [namespace, limits] of quotaLimits(quotas)) {
    if (namespaces?.has(namespace) === false) continue;
    const usage = under(namespace);
    for (const [resource, limit] of limits) {
      usage.add(resource, 'quota', limit);
      usage.add(resource, 'requestedUnderQuota', usage.byResource.get(resource)!.requested!);
    }
  }
  return byKey;
}

/** Virtual nodes, and the names of nodes that have gone. */
function uncountedSlots({ nodes }: ClusterState): ReadonlySet<number> {
  if (nodes.size === nodes.names.length && nodes.count(VIRTUAL) === 0) return new Set();
  return new Set([...nodes.names.keys()].filter((slot) => (nodes.at(slot)?.flags ?? VIRTUAL) & VIRTUAL));
}

function podsOn(counts: ReadonlyPodCounts, slots: ReadonlySet<number>): number {
  let pods = 0;
  if (slots.size > counts.size) for (const [slot, count] of counts) pods += slots.has(slot) ? count : 0;
  else for (const slot of slots) pods += counts.get(slot) ?? 0;
  return pods;
}

function addNodes(
  state: ClusterState,
  label: string,
  reserved: ReservedByNode,
  under: (key: string) => Usage,
): void {
  const { values, codes } = state.nodes.label(label);
  const byValue = new Map<string, number[]>();
  for (const slot of state.nodes.order) {
    if (!(state.nodes.flags[slot]! & VIRTUAL))
      getOrCreate(byValue, values[codes[slot]!] ?? NO_KEY, () => []).push(slot);
  }
  for (const [value, slots] of byValue) {
    const usage = under(value);
    usage.nodes = slots.length;
    for (const [resource, sums] of sumNodes(state, slots, reserved).byResource)
      for (const figure of knownFigures(reserved)) usage.add(resource, figure, sums[figure]);
  }
}

/** By namespace, the lowest limit on each resource's requests. A quota with a scope is for only some of the pods. */
function quotaLimits(quotas: readonly ResourceQuota[]): Map<string, Amounts> {
  const byNamespace = new Map<string, Amounts>();
  for (const { metadata, spec, status } of quotas) {
    if (spec?.scopes ?? spec?.scopeSelector) continue;
    for (const [key, hard] of Object.entries(status?.hard ?? spec?.hard ?? {})) {
      const resource = QUOTA_KEY.exec(key)?.slice(1).find(Boolean);
      if (!resource) continue;
      const limits = getOrCreate(byNamespace, metadata.namespace ?? 'default', (): Amounts => new Map());
      const limit = parseAmount(resource, hard);
      if (limit <= (limits.get(resource) ?? limit)) limits.set(resource, limit);
    }
  }
  return byNamespace;
}

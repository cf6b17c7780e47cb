import type { Amounts } from '../kubernetes/pod-requests.js';
import { atLeastZero } from '../kubernetes/quantity.js';
import { getOrCreate } from '../lookup.js';
import type { Capability } from '../snapshot/capabilities.js';
import { ExistingPods } from './existing-pods.js';
import type { NodeInfo } from './node-info.js';
import { NodeSet } from './node-set.js';
import { PodCounts } from './pod-counts.js';
import type { PodInfo } from './pod-info.js';
import { PodPriorities } from './pod-priorities.js';
import { RequestedAmounts } from './requested-amounts.js';

const MAX_CACHED_RESOURCES = 300;

/**
 * A cluster's nodes and the pods on them: what fit works on. Every change costs its own size, and so does a fork,
 * which is a layer that holds its own changes and reads the rest from its parent.
 *
 * A fork sees its parent's later changes, which lets assumed pods stay assumed while the cluster changes under them.
 * That ends once it has changed a node, or pods that its parent has too: use such a fork at once and drop it.
 */
export class ClusterState {
  readonly pods: ExistingPods;
  /** A fork shares its parent's. */
  readonly priorities: PodPriorities;
  /** The pod fields that the cluster's agent reports. A fork has none of its own. */
  capabilities: readonly Capability[] = [];
  private ownNodes?: NodeSet;
  private changes = 0;
  /** This layer's first, then its ancestors'. */
  private readonly requested: RequestedAmounts[];
  private readonly freeArrays = new Map<string, { version: number; amounts: Float64Array }>();

  /** `layer` is for a fork whose changes are made already. */
  constructor(
    private readonly parent?: ClusterState,
    layer?: { pods: ExistingPods; requested: RequestedAmounts },
  ) {
    this.ownNodes = parent ? undefined : new NodeSet();
    this.pods = layer?.pods ?? new ExistingPods(parent?.pods);
    this.priorities = parent?.priorities ?? new PodPriorities(this.pods);
    this.requested = [layer?.requested ?? new RequestedAmounts(), ...(parent?.requested ?? [])];
  }

  get nodes(): NodeSet {
    return this.ownNodes ?? this.parent!.nodes;
  }

  /** Rises with every change, here or in an ancestor. */
  get version(): number {
    return this.changes + (this.ownNodes?.version ?? 0) + (this.parent?.version ?? 0);
  }

  /** Whether these fields are known of every pod. */
  knows(...fields: Capability[]): boolean {
    return this.pods.size === 0 || fields.every((field) => this.capabilities.includes(field));
  }

  fork(): ClusterState {
    return new ClusterState(this);
  }

  /** The name's slot. Pods can be bound to a name before its node is added, and count once it is. */
  slotFor(name: string): number {
    return this.nodes.find(name) ?? this.writableNodes().slotFor(name);
  }

  /** Replaces any node of the same name, and gives its slot. */
  addNode(node: NodeInfo): number {
    const nodes = this.writableNodes();
    const slot = nodes.slotFor(node.name);
    nodes.set(slot, node);
    return slot;
  }

  /** Its pods stay bound to its name, where they count against nothing. */
  removeNode(name: string): void {
    const slot = this.nodes.find(name);
    if (slot !== undefined) this.writableNodes().set(slot, undefined);
  }

  /** Counts pods as bound to the node, whether or not they fit there. With NO_NODE they are pending. */
  assume(pod: PodInfo, node: number, count = 1): void {
    this.pods.add(pod, node, count);
    this.requested[0]!.add([node], pod.requests, [count]);
    if (!this.parent) this.priorities.record(pod, [node], [count]);
    this.changes++;
  }

  /** As `assume` for each of the nodes, and quicker, for a pod that the state does not have yet. */
  assumeNew(pod: PodInfo, nodes: readonly number[], counts: readonly number[]): void {
    this.pods.addNew(pod, PodCounts.of(nodes, counts));
    this.requested[0]!.add(nodes, pod.requests, counts);
    if (!this.parent) this.priorities.record(pod, nodes, counts);
    this.changes++;
  }

  removePod(pod: PodInfo, node: number, count = 1): void {
    this.assume(pod, node, -count);
  }

  /** Uses up resources on a node without a pod to stand for them. */
  charge(node: number, amounts: Amounts): void {
    this.requested[0]!.add([node], amounts, [1]);
    this.changes++;
  }

  requestedOn(node: number, resource: string): bigint {
    let sum = 0n;
    for (const layer of this.requested) sum += layer.on(node, resource);
    return sum;
  }

  /** Of every resource that the node's pods request. */
  requestsOn(node: number): Amounts {
    const amounts: Amounts = new Map();
    for (const layer of this.requested) {
      for (const resource of layer.resourcesOn(node)) {
        const amount = this.requestedOn(node, resource);
        if (amount > 0n) amounts.set(resource, amount);
      }
    }
    return amounts;
  }

  /** By resource, some of the nodes, among which are all where it is requested. */
  nodesRequesting(nodes: readonly number[]): Map<string, readonly number[]> {
    const common = new Set(this.requested.flatMap(({ dense }) => [...dense.keys()]));
    const rare = new Map<string, number[]>();
    for (const node of this.requested.some(({ sparse }) => sparse.size > 0) ? nodes : []) {
      for (const resource of this.requestsOn(node).keys())
        if (!common.has(resource)) getOrCreate(rare, resource, () => []).push(node);
    }
    return new Map([...Array.from(common, (resource) => [resource, nodes] as const), ...rare]);
  }

  /** Allocatable less requested, and never below zero. */
  availableOn(node: number, resource: string): bigint {
    return atLeastZero(this.freeOn(node, resource));
  }

  /**
   * Allocatable less requested, by slot: below zero on an overcommitted node, and rounded past 2^53. The array is
   * shared, and valid until the next change.
   */
  free(resource: string): Float64Array {
    const { version } = this;
    const cached = this.freeArrays.get(resource);
    if (cached?.version === version) return cached.amounts;
    const allocatable = this.nodes.allocatable(resource);
    const isUnused = this.requested.every(({ dense, sparse }) => !dense.has(resource) && sparse.size === 0);
    if (isUnused && !this.nodes.mayOffer(resource)) return allocatable.amounts;

    const { length } = allocatable.amounts;
    const amounts = cached?.amounts.length === length ? cached.amounts : new Float64Array(length);
    amounts.set(allocatable.amounts);
    const inexact = [...allocatable.rounded];
    for (const { dense, sparse } of this.requested) {
      const sums = dense.get(resource);
      if (sums)
        for (let node = Math.min(length, sums.length) - 1; node >= 0; node--) amounts[node]! -= sums[node]!;
      for (const [node, others] of sparse) if (others.has(resource)) inexact.push(node);
    }
    for (const node of inexact) amounts[node] = Number(this.freeOn(node, resource));
    if (this.freeArrays.size >= MAX_CACHED_RESOURCES) this.freeArrays.clear();
    this.freeArrays.set(resource, { version, amounts });
    return amounts;
  }

  /** Allocatable less requested, exactly. */
  freeOn(node: number, resource: string): bigint {
    return (this.nodes.at(node)?.allocatable.get(resource) ?? 0n) - this.requestedOn(node, resource);
  }

  private writableNodes(): NodeSet {
    return (this.ownNodes ??= this.parent!.nodes.copy());
  }
}

import type { ClusterState } from '../cluster/cluster-state.js';
import type { PodInfo } from '../cluster/pod-info.js';
import { assumeOn, chooseNodes, type NodeCounts, podInfoOf, sumOf } from '../fit/assume.js';
import type { Scratch } from '../fit/feasible-nodes.js';
import type { PodSetRequest } from '../fit/filters/filter.js';
import { runFilters } from '../fit/filters/filters.js';
import { stateFor } from '../fit/nominated-pods.js';
import type { Amounts } from '../kubernetes/pod-requests.js';
import { getOrCreate } from '../lookup.js';
import { chargeOf, type NodePool, nodesWithin } from './node-pool.js';
import { addNewNode, type NewNode, type Offer, type PoolSamples } from './offers.js';
import { NEW_NODE } from './shapes.js';

/** For one answer about one cluster. It is the most nodes that Kubernetes supports in all. */
export const MAX_NEW_NODES = 5000;

/** A new node, and the allowance that it is charged to. */
type Charged = Offer & { allowance: Amounts };

/** The nodes that one pool adds. */
export interface AddedNodes {
  name: string;
  nodes: number;
  /** Present if they are copies of more than one node. */
  like?: { node: string; nodes: number }[];
}

/** A fork of a cluster, to which pools add nodes within their limits. Use it at once and drop it. */
export class Growth {
  readonly state: ClusterState;
  readonly added: NewNode[] = [];
  /** Whether it stopped at MAX_NEW_NODES with a pool's limit not reached. */
  isCut = false;
  private readonly left = new Map<NodePool, Amounts[]>();
  private readonly tried: { nodes?: readonly NewNode[]; names: string[] } = { names: [] };
  private taken = 0;
  private named = 0;

  constructor(
    base: ClusterState,
    private readonly samples: PoolSamples,
    private readonly scratch: Scratch,
  ) {
    this.state = base.fork();
  }

  /** As an autoscaler does: the pods take the room there is, and the rest get as few nodes as hold them. Gives how many found none. */
  bind(request: PodSetRequest, count: number, pod = podInfoOf(request)): number {
    let missing = count - sumOf(this.fill(request, pod, count));
    const all = missing > 0 ? this.samples.offersFor([request]).offers : [];
    // A shape can be of no use until another has been added, as under a spread over zones.
    for (let offers = all; missing > 0;) {
      const batch = this.take(offers, missing);
      if (batch.length === 0) break;
      const names = batch.map(() => this.nextName());
      const slots = batch.map((node, at) => addNewNode(this.state, node, names[at]!));
      const counts = this.fill(request, pod, missing);
      batch.forEach((node, at) => {
        if (counts.has(slots[at]!)) return void this.added.push(node);
        this.state.removeNode(names[at]!);
        this.charge(node, -1n);
      });
      missing -= sumOf(counts);
      offers =
        counts.size > 0 ? all : offers.filter(({ shape }) => !batch.some((node) => node.shape === shape));
    }
    return missing;
  }

  /** All the nodes that the pools allow, if each list of offers gets what the ones before it leave. None is added. */
  possible(turns: readonly (readonly Offer[])[]): NewNode[] {
    const nodes = turns.flatMap((offers) => this.take(offers, Infinity));
    for (const node of nodes) this.charge(node, -1n);
    return nodes;
  }

  /** Those that the pools' limits still allow a node of. */
  openAmong(offers: readonly Offer[]): Offer[] {
    return offers.filter((offer) => this.allowanceFor(offer));
  }

  /** Makes the state have just so many of these nodes, from the first on, in place of those that were tried before. */
  tryOut(nodes: readonly NewNode[], count: number): ClusterState {
    const { tried, state } = this;
    const kept = nodes === tried.nodes ? count : 0;
    while (tried.names.length > kept) state.removeNode(tried.names.pop()!);
    tried.nodes = nodes;
    for (const node of nodes.slice(tried.names.length, count))
      addNewNode(state, node, tried.names[tried.names.push(this.nextName()) - 1]!);
    return state;
  }

  /**
   * Charges the pools for nodes that hold so many replicas, and gives them without adding them. The offers take turns,
   * so that any first part of the list is spread over the pools and zones.
   */
  private take(offers: readonly Offer[], replicas: number): Charged[] {
    const nodes: Charged[] = [];
    for (let [open, missing] = [offers, replicas]; open.length > 0 && missing > 0;) {
      open = open.filter((offer) => {
        const allowance = missing > 0 ? this.allowanceFor(offer) : undefined;
        if (!allowance) return false;
        this.charge(nodes[nodes.push({ ...offer, allowance }) - 1]!, 1n);
        missing -= offer.replicas[0]!;
        return true;
      });
    }
    return nodes;
  }

  private fill(request: PodSetRequest, pod: PodInfo, count: number): NodeCounts {
    const counts = chooseNodes(runFilters(stateFor(this.state, request), request, this.scratch), count);
    assumeOn(this.state, pod, counts);
    return counts;
  }

  private allowanceFor({ pool, shape }: Offer): Amounts | undefined {
    const left = getOrCreate(this.left, pool, () => pool.allowances.map((each) => new Map(each)));
    const found = left.find((each) => ![0, Infinity].includes(nodesWithin(each, shape)));
    if (found && this.taken >= MAX_NEW_NODES) this.isCut = true;
    return this.taken < MAX_NEW_NODES ? found : undefined;
  }

  private charge({ shape, allowance }: Charged, nodes: bigint): void {
    for (const [resource, left] of allowance)
      allowance.set(resource, left - nodes * chargeOf(shape, resource));
    this.taken += Number(nodes);
  }

  private nextName(): string {
    return `${NEW_NODE} ${String(this.named++).padStart(8, '0')}`;
  }
}

export function byPool(nodes: readonly NewNode[]): AddedNodes[] {
  const pools = new Map<NodePool, Map<string, number>>();
  for (const { pool, shape } of nodes) {
    const counts = getOrCreate(pools, pool, () => new Map<string, number>());
    counts.set(shape.copyOf ?? '', (counts.get(shape.copyOf ?? '') ?? 0) + 1);
  }
  return Array.from(pools, ([{ name, shapes }, counts]) => ({
    name,
    nodes: [...counts.values()].reduce((sum, count) => sum + count),
    ...(shapes.length > 1 && { like: Array.from(counts, ([node, count]) => ({ node, nodes: count })) }),
  }));
}

// Which pools have a shape of node that some pods could run on.
import { ClusterState } from '../cluster/cluster-state.js';
import { labelOf, type NodeInfo } from '../cluster/node-info.js';
import type { PodInfo } from '../cluster/pod-info.js';
import type { Scratch } from '../fit/feasible-nodes.js';
import type { PodSetRequest } from '../fit/filters/filter.js';
import { NODE_FILTERS, runFilters } from '../fit/filters/filters.js';
import { ZONE } from '../kubernetes/node-labels.js';
import { getOrCreate } from '../lookup.js';
import { daemonPodsOn } from './daemon-pods.js';
import { isAtLimit, type NodePool, nodesWithin } from './node-pool.js';
import { NEW_NODE, renamed } from './shapes.js';
import { maySuit, whyMoreMayCome, whyUncounted } from './unknown-pools.js';

/** A node that a pool could add, with the pods that it starts with. */
export interface NewNode {
  pool: NodePool;
  shape: NodeInfo;
  daemons: readonly PodInfo[];
}

export interface Offer extends NewNode {
  /** For each pod set, how many of its pods one such node holds. */
  replicas: number[];
}

export interface Offers {
  /** Of each pool, one for each zone, or more if the pod sets need several shapes. */
  offers: Offer[];
  /** By name, why a pool that may have room for the pods cannot be counted, or not in full. */
  unknown: Map<string, string>;
  /** What the offers depend on, and which pools are paused. */
  notes: string[];
}

export function addNewNode(state: ClusterState, { shape, daemons }: NewNode, name: string): number {
  const slot = state.addNode(renamed(shape, name));
  for (const pod of daemons) state.assume(pod, slot);
  return slot;
}

/** One node of every shape of every pool, in a cluster of their own, to try pods on. */
export class PoolSamples {
  private readonly state = new ClusterState();
  private readonly samples = new Map<NodePool, (NewNode & { slot: number })[]>();

  constructor(
    private readonly pools: readonly NodePool[],
    private readonly cluster: ClusterState,
    private readonly scratch: Scratch,
  ) {
    for (const pool of pools.filter((each) => !isAtLimit(each))) {
      const nodes = pool.shapes.map((shape) => ({ pool, shape, daemons: daemonPodsOn(shape, cluster) }));
      const add = (node: NewNode): number => addNewNode(this.state, node, NEW_NODE + this.state.nodes.size);
      this.samples.set(
        pool,
        nodes.map((node) => ({ ...node, slot: add(node) })),
      );
    }
  }

  offersFor(requests: readonly PodSetRequest[]): Offers {
    const { state, scratch } = this;
    const rooms = requests.map((request) =>
      runFilters(
        state,
        { ...request, devices: undefined },
        scratch,
        state.nodes.order,
        NODE_FILTERS,
      ).feasible.copyOfReplicas(),
    );
    const found: Offers = { offers: [], unknown: new Map(), notes: [] };
    const note = ({ name }: NodePool, notes: readonly string[]): void =>
      void found.notes.push(...notes.map((each) => `node pool ${name}: ${each}`));
    for (const [pool, samples] of this.samples) {
      const suiting = samples
        .map(({ slot, ...node }) => ({ ...node, replicas: rooms.map((room) => room[slot]!) }))
        .filter(({ replicas }) => replicas.some(Boolean));
      if (!maySuit(pool, requests)) continue;
      const uncounted = whyUncounted(pool, requests, suiting.length > 0, this.cluster.nodes);
      if (suiting.length === 0 && !uncounted) continue;
      if (pool.paused) {
        found.notes.push(`node pool ${pool.name} adds no nodes now: ${pool.paused}`);
        continue;
      }
      const unknown =
        uncounted ??
        whyMoreMayCome(
          pool,
          suiting.map(({ shape }) => shape),
        );
      if (unknown) found.unknown.set(pool.name, unknown);
      if (uncounted) continue;
      found.offers.push(...bestOfEachZone(suiting));
      note(pool, notesOn(pool, suiting, requests));
    }
    for (const pool of this.pools)
      if (!this.samples.has(pool) && maySuit(pool, requests)) note(pool, pool.notes);
    return found;
  }
}

/**
 * For each zone and pod set. A pool that picks its shape gets the one that holds the most. Any other could get any, so the
 * least counts.
 */
function bestOfEachZone(suiting: readonly Offer[]): Offer[] {
  const byZone = new Map<string | undefined, Offer[]>();
  for (const offer of suiting) getOrCreate(byZone, labelOf(offer.shape, ZONE), () => []).push(offer);
  const served = ({ replicas }: Offer): number => replicas.filter(Boolean).length;
  const worth = ({ pool, shape, replicas }: Offer): number => {
    const each = Math.min(...replicas.filter(Boolean));
    const nodes = nodesWithin(pool.allowances.at(-1)!, shape);
    return pool.choosesShape ? each * (nodes === Infinity ? 1 : nodes) : -each;
  };
  return [...byZone.values()].flatMap((offers) => {
    const ranked = offers.sort((a, b) => served(b) - served(a) || worth(b) - worth(a));
    return ranked.filter(({ replicas }, at) =>
      replicas.some((room, podSet) => room > 0 && ranked.findIndex((each) => each.replicas[podSet]) === at),
    );
  });
}

function notesOn(pool: NodePool, suiting: readonly Offer[], requests: readonly PodSetRequest[]): string[] {
  const notes = [...pool.notes];
  const zones = new Set(pool.shapes.map((shape) => labelOf(shape, ZONE)));
  if (pool.choosesShape) notes.push('only the node types that it runs now are counted');
  else if (pool.shapes.length > zones.size)
    notes.push('its nodes differ, and the smallest that suits is counted');
  if (!pool.choosesShape && zones.size > 1)
    notes.push('new nodes are taken to come in the zones that the pods need');
  if (requests.length > 1 && pool.choosesShape && pool.shapes.length > zones.size)
    notes.push('another mix of types may hold more copies');
  if (suiting.some(({ daemons }) => daemons.some(({ unscheduled }) => unscheduled)))
    notes.push(
      'DaemonSets with a pending pod are taken to run on its new nodes, whatever their node affinity',
    );
  if (suiting[0]!.shape.copyOf !== undefined) return notes;
  notes.push('its template gets the DaemonSets that have pods elsewhere, whatever their node affinity');
  if (requests.some(({ volumes }) => volumes))
    notes.push('the CSI drivers and attach limits of its template');
  return notes;
}

import type { ClusterState } from '../cluster/cluster-state.js';
import type { NodeMask, NodeSet } from '../cluster/node-set.js';
import { NO_NODE } from '../cluster/pod-counts.js';
import type { PodInfo } from '../cluster/pod-info.js';
import type { PersistentVolume } from '../kubernetes/storage-objects.js';
import { getOrCreate } from '../lookup.js';
import { type FreeVolume, poolsOf, smallestFirst, suiting, type VolumePool } from './free-volumes.js';
import { perVersion } from './per-version.js';
import { claimKey, isShared, isUnbound, type PodClaim, type UnboundClaim } from './pod-volumes.js';
import { maskMatching, slotsMatching } from './volume-nodes.js';

/** A claim gets a free volume, or else a new one is provisioned for the node. */
export type Binding = { volume: PersistentVolume } | { volume?: undefined; node: number };

/** The volumes of one pool that suit one claim, the smallest first. Those before `next` are taken. */
interface Offer {
  pool: VolumePool;
  volumes: FreeVolume[];
  next: number;
}

interface Prospects {
  offers: Offer[];
  offersByNode: (Offer[] | undefined)[];
  provisioning: NodeMask | undefined;
  retained: number;
}

const NO_OFFERS: readonly Offer[] = [];

const slotsOfPools = perVersion<NodeSet, WeakMap<VolumePool, number[]>>(() => new WeakMap());

/**
 * Finds volumes for unbound claims as the scheduler does, and remembers which it has given away. It starts by binding
 * the claims of the state's assumed pods, so a fork needs to record nothing but those pods.
 */
export class VolumeBinder {
  /** The assumed pods that found no volume on their node. */
  readonly displaced: { pod: PodInfo; node: number; count: number }[] = [];
  private readonly taken = new Set<string>();
  /** Of shared claims, by key. */
  private readonly bindings = new Map<string, Binding>();
  private readonly prospects = new Map<UnboundClaim, Prospects>();

  /** `wanted` are the claims that it will be asked about. */
  constructor(
    private readonly state: ClusterState,
    wanted: readonly PodClaim[],
  ) {
    for (const { volume } of wanted) if (volume) this.taken.add(volume.metadata.name);
    if (!wanted.filter(isUnbound).some(competes)) return;
    for (const { pod, counts } of state.pods.withVolumes()) {
      const { claims } = pod.volumes!;
      for (const { volume } of claims) if (volume) this.taken.add(volume.metadata.name);
      const unbound = claims.filter(isUnbound).filter(competes);
      if (unbound.length === 0) continue;
      this.bindAhead(unbound);
      for (const [node, count] of counts) {
        for (let left = node === NO_NODE ? 0 : count; left > 0; left--) {
          const found = this.find(this.waiting(unbound), node);
          if (!found) this.displaced.push({ pod, node, count: left });
          if (!found || !this.bind(found)) break;
        }
      }
    }
  }

  bindingOf(claim: UnboundClaim): Binding | undefined {
    return isShared(claim) ? this.bindings.get(claimKey(claim)) : undefined;
  }

  /** The claims that the next replica needs a volume for. */
  waiting(claims: readonly UnboundClaim[]): UnboundClaim[] {
    return claims.filter((claim) => !this.bindingOf(claim));
  }

  /** Binds the shared claims whose volume does not depend on the replicas' nodes. */
  bindAhead(claims: readonly UnboundClaim[]): void {
    for (const claim of this.waiting(claims).filter(isShared)) {
      const { selectedNode = '', isImmediate } = claim.search;
      const node = this.state.nodes.find(selectedNode);
      const volume = isImmediate ? this.smallest(this.prospectsOf(claim).offers, []) : undefined;
      if (volume) this.bind([[claim, { volume }]]);
      else if (node !== undefined) this.bind([[claim, { node }]]);
    }
  }

  /** What one replica's claims would get on the node, or undefined if any would get nothing. */
  find(claims: readonly UnboundClaim[], node: number): [UnboundClaim, Binding][] | undefined {
    const found: [UnboundClaim, Binding][] = [];
    const chosen: PersistentVolume[] = [];
    for (const claim of claims) {
      const { offersByNode, provisioning } = this.prospectsOf(claim);
      const volume = this.smallest(offersByNode[node] ?? NO_OFFERS, chosen);
      if (volume) chosen.push(volume);
      else if (provisioning?.[node] === 0) return undefined;
      found.push([claim, volume ? { volume } : { node }]);
    }
    return found;
  }

  /** Tells whether that used up any free volume. */
  bind(found: readonly [UnboundClaim, Binding][]): boolean {
    const before = this.taken.size;
    for (const [claim, binding] of found) {
      if (binding.volume) this.taken.add(binding.volume.metadata.name);
      if (isShared(claim)) this.bindings.set(claimKey(claim), binding);
    }
    return this.taken.size > before;
  }

  /** The nodes for which a new volume can be made. Undefined for all. */
  provisioningMaskOf(claim: UnboundClaim): NodeMask | undefined {
    return this.prospectsOf(claim).provisioning;
  }

  /** Those of `poolsFor` that the node reaches. */
  poolsOn(claim: UnboundClaim, node: number): VolumePool[] {
    return (this.prospectsOf(claim).offersByNode[node] ?? NO_OFFERS).map(({ pool }) => pool);
  }

  /** The pools with a volume that suits the claim, be it taken or not. */
  poolsFor(claim: UnboundClaim): VolumePool[] {
    return this.prospectsOf(claim).offers.map(({ pool }) => pool);
  }

  /** How many of the claim's retained volumes no running pod has. */
  retainedFor(claim: UnboundClaim): number {
    return this.prospectsOf(claim).retained;
  }

  private smallest(
    offers: readonly Offer[],
    chosen: readonly PersistentVolume[],
  ): PersistentVolume | undefined {
    const isTaken = (free?: FreeVolume): boolean => !!free && this.taken.has(free.volume.metadata.name);
    let best: FreeVolume | undefined;
    for (const offer of offers) {
      const { volumes } = offer;
      while (isTaken(volumes[offer.next])) offer.next++;
      let at = offer.next;
      while (at < volumes.length && (isTaken(volumes[at]) || chosen.includes(volumes[at]!.volume))) at++;
      const free = volumes[at];
      if (free && (!best || smallestFirst(free, best) < 0)) best = free;
    }
    return best?.volume;
  }

  private prospectsOf(claim: UnboundClaim): Prospects {
    return getOrCreate(this.prospects, claim, () => prospectsIn(this.state, claim));
  }
}

export function hasCandidates({ search }: UnboundClaim): boolean {
  return search.pools.length + search.retained.length > 0;
}

/** Whether what the claim gets can depend on other pods' claims. */
function competes(claim: UnboundClaim): boolean {
  return isShared(claim) || hasCandidates(claim);
}

function prospectsIn({ nodes, pods }: ClusterState, claim: UnboundClaim): Prospects {
  const suits = suiting(claim);
  const retained = claim.search.retained
    .filter(({ claimName }) =>
      pods.claims.using(claim.namespace, claimName).every(({ node }) => node === NO_NODE),
    )
    .map(({ volume }) => volume);
  const offers = [
    ...claim.search.pools.map((pool) => ({ pool, volumes: pool.volumes.filter(suits), next: 0 })),
    ...poolsOf(retained).map((pool) => ({ pool, volumes: pool.volumes, next: 0 })),
  ].filter(({ volumes }) => volumes.length > 0);

  const offersByNode = new Array<Offer[] | undefined>(offers.length > 0 ? nodes.slotCount : 0);
  for (const offer of offers) {
    const { pool } = offer;
    for (const node of getOrCreate(slotsOfPools(nodes), pool, () => [...slotsMatching(nodes, pool.terms)]))
      (offersByNode[node] ??= []).push(offer);
  }
  return { offers, offersByNode, provisioning: provisioningMask(nodes, claim), retained: retained.length };
}

function provisioningMask(nodes: NodeSet, { search: { provisioning } }: UnboundClaim): NodeMask | undefined {
  if (!provisioning) return new Uint8Array(nodes.slotCount);
  const { allowedTopologies, capacities } = provisioning;
  const allowed = allowedTopologies && maskMatching(nodes, [allowedTopologies]);
  const roomy =
    capacities &&
    maskMatching(
      nodes,
      capacities.map(({ terms }) => terms),
    );
  return allowed && roomy ? allowed.map((isAllowed, node) => isAllowed & roomy[node]!) : (allowed ?? roomy);
}

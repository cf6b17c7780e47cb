import { getOrCreate } from '../../lookup.js';
import type { VolumePool } from '../../storage/free-volumes.js';
import type { UnboundClaim } from '../../storage/pod-volumes.js';
import { hasCandidates, type VolumeBinder } from '../../storage/volume-binder.js';
import type { Cycle } from './filter.js';

export const NO_VOLUME = "didn't find available persistent volumes to bind";

/** Nodes that reach the same free volumes, and can provision for the same claims. */
interface Domain {
  nodes: number[];
  pools: Set<VolumePool>;
  /** How many replicas the nodes hold by the other rules. */
  room: number;
  canProvisionAll: boolean;
}

/**
 * Limits the replicas to the free volumes that their own claims can get. Say each has claims of 10Gi and 50Gi, and a
 * zone has volumes of 20, 60, 70 and 80Gi. Each claim takes the smallest that will do: the first replica 20 and 60,
 * the second 70 and 80. So the zone takes two replicas, on whichever of its nodes.
 */
export function limitToFreeVolumes(
  cycle: Cycle,
  binder: VolumeBinder,
  claims: readonly UnboundClaim[],
): void {
  const byClass = new Map<string | undefined, UnboundClaim[]>();
  for (const claim of claims.filter(hasCandidates))
    getOrCreate(byClass, claim.spec.storageClassName, (): UnboundClaim[] => []).push(claim);
  for (const sameClass of byClass.values()) limitClass(cycle, binder, sameClass);
}

function limitClass(cycle: Cycle, binder: VolumeBinder, claims: readonly UnboundClaim[]): void {
  const { state, feasible, limits } = cycle;
  const domains = domainsOf(cycle, binder, claims);
  if (domains.every(({ canProvisionAll }) => canProvisionAll)) return;
  // Where two domains reach one volume, it matters which of them the replicas go to first.
  const reached = domains.flatMap(({ pools }) => [...pools]);
  if (new Set(reached).size < reached.length) cycle.firstReplicaChose = true;

  const cause = feasible.cause(NO_VOLUME);
  const codes = new Int32Array(state.nodes.slotCount).fill(-1);
  const allowed: number[] = [];
  for (const domain of domains) {
    const replicas = bindReplicas(binder, claims, domain);
    if (replicas >= domain.room) continue;
    for (const node of domain.nodes) feasible.cap(node, replicas, cause);
    if (domain.nodes.length === 1 || replicas === 0) continue;
    for (const node of domain.nodes) codes[node] = allowed.length;
    allowed.push(replicas);
  }
  if (allowed.length === 0) return;
  // A limit has one ceiling for all its domains, so each starts as far below it as it has volumes for.
  const maxSkew = allowed.reduce((most, replicas) => Math.max(most, replicas));
  const counts = Float64Array.from(allowed, (replicas) => maxSkew - replicas);
  limits.push({ reason: NO_VOLUME, codes, distinct: allowed.length, counts, counted: [], maxSkew });
}

function bindReplicas(
  binder: VolumeBinder,
  claims: readonly UnboundClaim[],
  { nodes, room }: Domain,
): number {
  for (let replicas = 0; replicas < room; replicas++) {
    const found = binder.find(claims, nodes[0]!);
    if (!found) return replicas;
    if (!binder.bind(found)) break;
  }
  return room;
}

function domainsOf({ feasible }: Cycle, binder: VolumeBinder, claims: readonly UnboundClaim[]): Domain[] {
  const poolIds = new Map<VolumePool, number>();
  const domains = new Map<string, Domain>();
  for (const node of feasible.open()) {
    const pools = claims.flatMap((claim) => binder.poolsOn(claim, node));
    const provisions = claims.map((claim) => binder.provisioningMaskOf(claim)?.[node] !== 0);
    const key = `${provisions.join()} ${pools.map((pool) => getOrCreate(poolIds, pool, () => poolIds.size)).join()}`;
    const domain = getOrCreate(domains, key, (): Domain => ({
      nodes: [],
      pools: new Set(pools),
      room: 0,
      canProvisionAll: provisions.every(Boolean),
    }));
    domain.nodes.push(node);
    domain.room += feasible.replicas[node]!;
  }
  return [...domains.values()];
}

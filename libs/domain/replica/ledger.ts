import type { ClaimUse } from '../cluster/claim-users.js';
import type { ClusterState } from '../cluster/cluster-state.js';
import { NO_NODE } from '../cluster/pod-counts.js';
import type { NodeInfo } from '../cluster/node-info.js';
import type { PodInfo } from '../cluster/pod-info.js';
import type { Amounts } from '../kubernetes/pod-requests.js';
import { getOrCreate, own } from '../lookup.js';
import { RESERVATION_LABEL } from '../reservations/reservation.js';
import { UNBOUND } from '../snapshot/identical-pods.js';
import { FigureSums } from '../summary/resource-figures.js';
import { Fingerprint, type Hash, hashText } from './fingerprint.js';

/** Keeps what a worker stores about a cluster's state in step with it. It is told of each change beforehand. */
export class Ledger {
  readonly nodesFingerprint = new Fingerprint();
  readonly podsFingerprint = new Fingerprint();
  private readonly sums = new FigureSums();
  /** The nodes that have changed since the sums were last read, and are out of them until then. */
  private readonly changedNodes = new Set<number>();
  /** By reservation, how many there are of each pod that carries its label. */
  private readonly reserved = new Map<string, Map<PodInfo, number>>();
  private latest?: { pod: PodInfo; hash: Hash };

  constructor(private readonly state: ClusterState) {}

  nodeChanges(slot: number, after: NodeInfo | undefined): void {
    const before = this.state.nodes.at(slot);
    this.takeOut(slot);
    if (before) this.nodesFingerprint.add(hashNode(before), -1);
    if (after) this.nodesFingerprint.add(hashNode(after), 1);
  }

  podsChange(pod: PodInfo, slot: number, count: number): void {
    if (slot === NO_NODE) this.sums.addPending(pod.requests, count);
    else this.takeOut(slot);
    const id = own(pod.labels, RESERVATION_LABEL);
    if (id !== undefined) {
      const counts = getOrCreate(this.reserved, id, () => new Map<PodInfo, number>());
      const after = (counts.get(pod) ?? 0) + count;
      if (after > 0) counts.set(pod, after);
      else counts.delete(pod);
      if (counts.size === 0) this.reserved.delete(id);
    }
    this.podsFingerprint.add(this.hashOn(pod, slot), count);
  }

  claimsChange(pod: PodInfo, slot: number, before: ClaimUse['claims'], after: ClaimUse['claims']): void {
    const hash = this.hashOn(pod, slot);
    for (const names of before) this.podsFingerprint.add(hashText(String(names), hash), -1);
    for (const names of after) this.podsFingerprint.add(hashText(String(names), hash), 1);
  }

  /** The different pods that carry the reservation's label. */
  podsLabelledFor(reservation: string): PodInfo[] {
    return [...(this.reserved.get(reservation)?.keys() ?? [])];
  }

  /** Puts the changed nodes back into the sums, and gives those. */
  settle(): FigureSums {
    this.sums.addNodes(this.state, this.changedNodes, 1);
    this.changedNodes.clear();
    return this.sums;
  }

  private hashOn(pod: PodInfo, slot: number): Hash {
    if (this.latest?.pod !== pod) this.latest = { pod, hash: hashPod(pod) };
    return hashText(slot === NO_NODE ? UNBOUND : this.state.nodes.names[slot]!, this.latest.hash);
  }

  private takeOut(slot: number): void {
    if (this.changedNodes.has(slot)) return;
    this.changedNodes.add(slot);
    this.sums.addNodes(this.state, [slot], -1);
  }
}

function hashNode({ name, flags, labelKeys, labelValues, taints, capacity, allocatable }: NodeInfo): Hash {
  const hash = hashText(JSON.stringify([name, flags, labelKeys, labelValues, taints]));
  return hashAmounts(allocatable, hashAmounts(capacity, hash));
}

function hashPod(pod: PodInfo): Hash {
  return hashAmounts(pod.requests, hashText(JSON.stringify(pod)));
}

/** Of amounts and not of quantities, so that "1" and "1000m" are the same content. Their order does not count. */
function hashAmounts(amounts: Amounts, seed: Hash): Hash {
  let [low, high] = seed;
  for (const [resource, amount] of amounts) {
    const hash = hashText(amount.toString(), hashText(resource, seed));
    low ^= hash[0];
    high ^= hash[1];
  }
  return hashText('', [low, high]);
}

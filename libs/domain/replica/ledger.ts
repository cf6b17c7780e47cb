import type { ClusterState } from '../cluster/cluster-state.js';
import { NO_NODE } from '../cluster/existing-pods.js';
import type { NodeInfo } from '../cluster/node-info.js';
import type { PodInfo } from '../cluster/pod-info.js';
import { sortedEntries } from '../ordering.js';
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
    if (this.latest?.pod !== pod) this.latest = { pod, hash: hashPod(pod) };
    const nodeName = slot === NO_NODE ? UNBOUND : this.state.nodes.names[slot]!;
    this.podsFingerprint.add(hashText(nodeName, this.latest.hash), count);
  }

  /** Puts the changed nodes back into the sums, and gives those. */
  settle(): FigureSums {
    for (const node of this.changedNodes) this.sums.addNode(this.state, node, 1);
    this.changedNodes.clear();
    return this.sums;
  }

  private takeOut(slot: number): void {
    if (this.changedNodes.has(slot)) return;
    this.changedNodes.add(slot);
    this.sums.addNode(this.state, slot, -1);
  }
}

// Both hash amounts, not quantities, so that "1" and "1000m" are the same content.

function hashNode({ name, flags, labelKeys, labelValues, taints, capacity, allocatable }: NodeInfo): Hash {
  return hashText(
    JSON.stringify([
      name,
      flags,
      labelKeys,
      labelValues,
      taints,
      [...capacity].join(),
      [...allocatable].join(),
    ]),
  );
}

function hashPod({ requests, ...rest }: PodInfo): Hash {
  return hashText(sortedEntries(requests).join() + JSON.stringify(rest));
}

import type { ExistingPods } from './existing-pods.js';
import { NO_NODE } from './pod-counts.js';
import type { PodInfo } from './pod-info.js';
import { PodsByNode } from './pods-by-node.js';
import { RequestedAmounts } from './requested-amounts.js';

/** Each takes an array for every resource. Clusters have a handful of PriorityClasses. */
const MAX_KEPT_SUMS = 8;

/** A pod whose priority is not known, such as an assumed one, is below none. */
export function isBelow(pod: PodInfo, priority: number): boolean {
  return pod.priority !== undefined && pod.priority < priority;
}

/** What priority needs to know of the pods that a cluster reports. Pods that are assumed in a fork are not in it. */
export class PodPriorities {
  /** The pending pods that have a nominated node, and how many there are of each. */
  readonly nominated = new Map<PodInfo, number>();
  private readonly boundByPriority = new Map<number | undefined, number>();
  // Worked out when first asked for, and then kept up to date.
  private readonly sums = new Map<number, RequestedAmounts>();
  private onNodes?: PodsByNode;

  constructor(readonly pods: ExistingPods) {}

  /** False if the cluster's agent does not report priorities. */
  get areKnown(): boolean {
    return !this.boundByPriority.has(undefined);
  }

  hasPodsBelow(priority: number): boolean {
    for (const each of this.boundByPriority.keys()) if (each !== undefined && each < priority) return true;
    return false;
  }

  /** What the pods below the priority request on each node, with the sign turned: added to all requests, it undoes theirs. */
  releasedBelow(priority: number): RequestedAmounts {
    let released = this.sums.get(priority);
    if (released) return released;
    if (this.sums.size === MAX_KEPT_SUMS) this.sums.delete(this.sums.keys().next().value!);
    this.sums.set(priority, (released = new RequestedAmounts()));
    for (const { pod, counts } of this.pods.all()) {
      if (!isBelow(pod, priority)) continue;
      const negated = Array.from(counts, ([, count]) => -count);
      released.add([...counts.keys()], pod.requests, negated);
    }
    return released;
  }

  byNode(): PodsByNode {
    return (this.onNodes ??= new PodsByNode(this.pods.all()));
  }

  /** So many pods were added to each of the nodes, or with a negative count taken from it. */
  record(pod: PodInfo, nodes: readonly number[], counts: readonly number[]): void {
    let [bound, pending] = [0, 0];
    for (let index = 0; index < nodes.length; index++) {
      if (nodes[index] === NO_NODE) pending += counts[index]!;
      else bound += counts[index]!;
    }
    addTo(this.boundByPriority, pod.priority, bound);
    if (pod.nominatedNodeName) addTo(this.nominated, pod, pending);
    if (this.onNodes?.isWornOut) this.onNodes = undefined;
    if (this.onNodes) nodes.forEach((node, index) => this.onNodes!.add(pod, node, counts[index]!));
    for (const [priority, released] of this.sums) {
      if (!isBelow(pod, priority)) continue;
      const negated = counts.map((count) => -count);
      released.add(nodes, pod.requests, negated);
    }
  }
}

function addTo<Key>(counts: Map<Key, number>, key: Key, more: number): void {
  const after = (counts.get(key) ?? 0) + more;
  if (after === 0) counts.delete(key);
  else counts.set(key, after);
}

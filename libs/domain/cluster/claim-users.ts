import { LabelIndex } from './label-index.js';
import type { PodInfo } from './pod-info.js';

/** Identical pods on one node, and the claims of each one that has any. */
export interface ClaimUse {
  readonly pod: PodInfo;
  readonly node: number;
  readonly claims: readonly (readonly string[])[];
}

const NONE: readonly ClaimUse[] = [];

/** Which claims a cluster's real pods use. It is kept beside the pods, since pods that are otherwise identical differ in it. */
export class ClaimUsers {
  /** False where the cluster's agent cannot report them. */
  areReported = false;
  private readonly byNode = new Map<number, readonly ClaimUse[]>();
  private readonly byClaim = new LabelIndex<ClaimUse>();
  /** On how many nodes each pod has claims. */
  private readonly pods = new Map<PodInfo, number>();

  has(pod: PodInfo): boolean {
    return this.pods.has(pod);
  }

  /** It stays the same array until the node's claims change. */
  on(node: number): readonly ClaimUse[] {
    return this.byNode.get(node) ?? NONE;
  }

  of(pod: PodInfo, node: number): ClaimUse | undefined {
    return this.has(pod) ? this.on(node).find((use) => use.pod === pod) : undefined;
  }

  using(namespace: string, claim: string): ClaimUse[] {
    return this.byClaim.find(namespace, [claim]);
  }

  set(pod: PodInfo, node: number, claims: ClaimUse['claims']): void {
    const before = this.of(pod, node);
    const after = claims.length > 0 ? { pod, node, claims } : undefined;
    if (before) this.file(before, 'delete');
    if (after) this.file(after, 'add');
    const others = this.on(node).filter((use) => use !== before);
    this.byNode.set(node, others.concat(after ?? []));
  }

  private file(use: ClaimUse, action: 'add' | 'delete'): void {
    const { pod, claims } = use;
    for (const claim of new Set(claims.flat())) this.byClaim[action](pod.namespace, claim, use);
    const nodes = (this.pods.get(pod) ?? 0) + (action === 'add' ? 1 : -1);
    if (nodes > 0) this.pods.set(pod, nodes);
    else this.pods.delete(pod);
  }
}

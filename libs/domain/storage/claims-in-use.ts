// Which claims the pods of a state use, where a fork may have removed some of them.
import type { ClaimUse } from '../cluster/claim-users.js';
import type { ClusterState } from '../cluster/cluster-state.js';
import type { ExistingPods } from '../cluster/existing-pods.js';
import { NO_NODE } from '../cluster/pod-counts.js';
import { getOrCreate } from '../lookup.js';
import type { PodClaim } from './pod-volumes.js';

const podsLeft = (pods: ExistingPods, { pod, node }: ClaimUse): number => pods.countsOf(pod)?.get(node) ?? 0;

/** Of the real pods on the node. It is the very array of `pods.claims` unless a fork has removed some of those. */
export function usesOn(pods: ExistingPods, node: number): readonly ClaimUse[] {
  const uses = pods.claims.on(node);
  if (!pods.isLayer || uses.every((use) => podsLeft(pods, use) >= use.claims.length)) return uses;
  return uses.map((use) => ({ ...use, claims: use.claims.slice(0, podsLeft(pods, use)) }));
}

/** Of pending pods, by the slot of the node that they are nominated for. */
export function nominatedUses({ pods, nodes }: ClusterState): Map<number, ClaimUse[]> {
  const byNode = new Map<number, ClaimUse[]>();
  for (const use of pods.claims.on(NO_NODE)) {
    const node = nodes.find(use.pod.nominatedNodeName ?? '');
    if (node !== undefined && podsLeft(pods, use) > 0)
      getOrCreate(byNode, node, (): ClaimUse[] => []).push(use);
  }
  return byNode;
}

/**
 * The nodes of the pods that use a shared claim, and of those that did until a fork removed them. Of several identical
 * pods, those with the claim count as the first to go: they are the ones that preemption would pick.
 */
export function nodesUsing(
  { pods, nodes }: ClusterState,
  { namespace, name }: PodClaim,
): { now: number[]; before: number[] } {
  const real = pods.claims.using(namespace, name!).filter(({ node }) => nodes.at(node));
  const staying = real.filter(
    (use) => podsLeft(pods, use) > use.claims.filter((names) => !names.includes(name!)).length,
  );
  const assumed = pods
    .withVolumes()
    .filter(({ pod }) =>
      pod.volumes!.claims.some((each) => each.name === name && each.namespace === namespace),
    )
    .flatMap(({ counts }) => [...counts.keys()].filter((node) => nodes.at(node)));
  return { now: [...staying.map(({ node }) => node), ...assumed], before: real.map(({ node }) => node) };
}

// Which claims the pods of a state use, where a fork may have removed some pods and moved others.
import type { ClaimUse } from '../cluster/claim-users.js';
import type { ExistingPods } from '../cluster/existing-pods.js';
import { NO_NODE } from '../cluster/pod-counts.js';
import type { PodClaim } from './pod-volumes.js';

const countOf = (pods: ExistingPods, { pod }: ClaimUse, node: number): number =>
  pods.countsOf(pod)?.get(node) ?? 0;

/** Pending pods that a fork has put on the node that they are nominated for. */
export function nominatedUses(pods: ExistingPods): readonly ClaimUse[] {
  return pods.differsFromClaims ? pods.claims.on(NO_NODE).filter(({ pod }) => pod.nominatedNodeName) : [];
}

/** Of the real pods on the node. It is the very array of `pods.claims` unless a fork has changed those pods. */
export function usesOn(
  pods: ExistingPods,
  node: number,
  nominated: readonly ClaimUse[],
): readonly ClaimUse[] {
  const bound = pods.claims.on(node);
  if (!pods.differsFromClaims) return bound;
  const arrived = nominated.filter((use) => countOf(pods, use, node) > 0);
  if (arrived.length === 0 && bound.every((use) => countOf(pods, use, node) >= use.claims.length))
    return bound;
  return [...bound, ...arrived].map((use) => ({
    ...use,
    claims: use.claims.slice(0, countOf(pods, use, node)),
  }));
}

/**
 * The nodes of the pods that use a shared claim. Where a fork has removed some of several identical pods, those with
 * the claim count as the first to go: they are the ones that preemption would pick.
 */
export function nodesUsing(pods: ExistingPods, { namespace, name }: PodClaim): number[] {
  const real = pods.claims.using(namespace, name!).filter((use) => {
    const without = use.claims.filter((names) => !names.includes(name!)).length;
    return use.node !== NO_NODE && countOf(pods, use, use.node) > without;
  });
  const assumed = pods
    .withVolumes()
    .filter(({ pod }) =>
      pod.volumes!.claims.some((each) => each.name === name && each.namespace === namespace),
    );
  return [...real.map(({ node }) => node), ...assumed.flatMap(({ counts }) => [...counts.keys()])].filter(
    (node) => node !== NO_NODE,
  );
}

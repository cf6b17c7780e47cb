// Whole GPUs, time-sliced shares and MIG slices are different things, and are never added up.
import type { ClusterNode } from '#contracts/cluster.js';
import { parseAmount } from '#domain/kubernetes/quantity.js';
import { isGpu } from '#domain/kubernetes/readable.js';
import type { ResourceList } from '#domain/kubernetes/objects.js';

type TimeSliced = ClusterNode['timeSliced'];

/** Such as `12 shares of 1 card`, or `4 whole and 12 shares of 1 card`. Undefined without time-slicing. */
export function sharesText(timeSliced: TimeSliced, allocatable: ResourceList): string | undefined {
  if (!timeSliced) return undefined;
  let [whole, allShares, allCards] = [0n, 0, 0];
  for (const [resource, amount] of Object.entries(allocatable))
    if (isGpu(resource) || resource in timeSliced) whole += parseAmount(resource, amount);
  for (const { shares, cards } of Object.values(timeSliced))
    [allShares, allCards] = [allShares + shares, allCards + cards];
  whole -= BigInt(allShares);
  return `${whole > 0n ? `${whole} whole and ` : ''}${allShares} shares of ${allCards} card${allCards === 1 ? '' : 's'}`;
}

import type { Cycle, Filter } from './filter.js';

/** What each node has free of a resource, and what one replica takes of it. */
type Need = [free: Float64Array, each: number];
type Three<T> = [T, T, T];

/** Most pods ask for CPU, memory and a pod slot, so the loops take three resources in one pass. */
function inThrees<T>(items: T[]): Three<T>[] {
  const threes: Three<T>[] = [];
  for (let at = 0; at < items.length; at += 3) {
    threes.push([items[at]!, items[at + 1] ?? items[at]!, items[at + 2] ?? items[at]!]);
  }
  return threes;
}

function needsOf({ state, resources }: Cycle): Need[] {
  const needs: Need[] = [];
  resources.requests.forEach((amount, resource) => needs.push([state.free(resource), Number(amount)]));
  return needs;
}

/** Sets each node's replicas to as many as its free resources and pod slots hold. */
export const nodeResources: Filter = (cycle) => {
  const { state, resources, feasible } = cycle;
  if (resources.requests.size === 0) for (const node of feasible.slots) feasible.replicas[node] = Infinity;
  inThrees(needsOf(cycle)).forEach((three, index) =>
    divide(feasible.slots, three, feasible.replicas, index === 0),
  );

  // Amounts past 2^53, which virtual nodes have, are rounded in the arrays.
  const rounded: number[] = [];
  for (const resource of resources.requests.keys())
    for (const node of state.nodes.allocatable(resource).rounded) rounded.push(node);
  if (rounded.length === 0) return;
  const isRounded = new Set(rounded);
  for (const node of feasible.slots.filter((slot) => isRounded.has(slot))) {
    const counts = Array.from(resources.requests, ([resource, each]) =>
      Number(state.availableOn(node, resource) / each),
    );
    feasible.replicas[node] = Math.min(Number.MAX_SAFE_INTEGER, ...counts);
  }
};

// These two loops are most of a fit's time. They use arithmetic where a branch would be mispredicted.

function divide(slots: Int32Array, needs: Three<Need>, replicas: Float64Array, isFirst: boolean): void {
  const [[freeA, eachA], [freeB, eachB], [freeC, eachC]] = needs;
  for (let index = 0; index < slots.length; index++) {
    const node = slots[index]!;
    const most = least(
      least(Math.floor(freeA[node]! / eachA), Math.floor(freeB[node]! / eachB)),
      Math.floor(freeC[node]! / eachC),
    );
    const atLeastZero = (most + Math.abs(most)) * 0.5;
    replicas[node] = isFirst ? atLeastZero : least(atLeastZero, replicas[node]!);
  }
}

/** The lesser of two whole numbers below 2^53. */
function least(a: number, b: number): number {
  const gap = a - b;
  return a - (gap + Math.abs(gap)) * 0.5;
}

function countShort(slots: Int32Array, needs: Three<Need>, replicas: Float64Array): Three<number> {
  const [[freeA, eachA], [freeB, eachB], [freeC, eachC]] = needs;
  let [shortA, shortB, shortC] = [0, 0, 0];
  for (let index = 0; index < slots.length; index++) {
    const node = slots[index]!;
    const wanted = replicas[node]! + 1;
    shortA += +(freeA[node]! < wanted * eachA);
    shortB += +(freeB[node]! < wanted * eachB);
    shortC += +(freeC[node]! < wanted * eachC);
  }
  return [shortA, shortB, shortC];
}

export function insufficient(resource: string): string {
  return resource === 'pods' ? 'insufficient pod slots (too many pods)' : `insufficient ${resource}`;
}

/** For each resource, the nodes that it runs out on. As with kube-scheduler, one node can lack several. */
export function shortages(cycle: Cycle): [reason: string, nodes: number][] {
  const { resources, feasible } = cycle;
  const slots = feasible.limitedByResources();
  const counts: number[] = [];
  for (const three of inThrees(needsOf(cycle))) counts.push(...countShort(slots, three, feasible.replicas));
  return [...resources.requests.keys()].map((resource, index) => [insufficient(resource), counts[index]!]);
}

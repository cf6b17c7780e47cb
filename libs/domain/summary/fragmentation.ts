import { InvalidInput } from '../invalid-input.js';
import type { ClusterState } from '../cluster/cluster-state.js';
import { CORDONED, READY, VIRTUAL } from '../cluster/node-info.js';
import { formatAmount, parseAmount, type Quantity } from '../kubernetes/quantity.js';

/** The least free CPU and memory of a node in one grade. */
export interface Grade {
  cpu: bigint;
  memory: bigint;
}

/** Karmada's default resource model. */
export const DEFAULT_GRADES = '0:0,1:4Gi,2:16Gi,4:32Gi,8:64Gi,16:128Gi,32:256Gi,64:512Gi,128:1024Gi';

const MAX_GRADES = 32;

export interface Fragmentation {
  /** For each resource, the most that is available on one node. */
  largestAvailable: Record<string, Quantity>;
  /** The same, over the nodes that are Ready, not cordoned and have a free pod slot. */
  largestSchedulable: Record<string, Quantity>;
  grades: {
    grade: number;
    cpu: Quantity;
    memory: Quantity;
    nodeCount: number;
    schedulableNodeCount: number;
  }[];
}

/** Reads lower bounds written as `CPU:MEMORY,CPU:MEMORY,...`. */
export function parseGrades(text: string): Grade[] {
  const grades = text.split(',').map((pair) => {
    const [cpu, memory, ...rest] = pair.split(':').map((part) => part.trim());
    if (!cpu || !memory || rest.length > 0)
      throw new InvalidInput('expected CPU:MEMORY pairs, as in 0:0,2:8Gi,8:32Gi');
    return { cpu: parseAmount('cpu', cpu), memory: parseAmount('memory', memory) };
  });
  if (grades.length > MAX_GRADES) throw new InvalidInput(`at most ${MAX_GRADES} grades`);
  grades.forEach(({ cpu, memory }, index) => {
    const below = grades[index - 1];
    if (!below && (cpu !== 0n || memory !== 0n)) throw new InvalidInput('the first grade must be 0:0');
    if (below && (cpu <= below.cpu || memory <= below.memory)) {
      throw new InvalidInput(`grade ${index} must have more CPU and more memory than grade ${index - 1}`);
    }
  });
  return grades;
}

/** How the free room of these resources is cut up. Virtual nodes are left out, as from the other resource figures. */
export function fragmentationOf(
  state: ClusterState,
  resources: readonly string[],
  bounds: readonly Grade[],
): Fragmentation {
  const { order, flags } = state.nodes;
  const offered = resources.filter((resource) => state.nodes.reallyOffers(resource));
  const freePods = state.free('pods');
  const real: number[] = [];
  const schedulable: number[] = [];
  for (const node of order) {
    if (flags[node]! & VIRTUAL) continue;
    real.push(node);
    if ((flags[node]! & (READY | CORDONED)) === READY && freePods[node]! > 0) schedulable.push(node);
  }

  const largest = (nodes: number[]): Record<string, Quantity> =>
    Object.fromEntries(
      offered.map((resource) => {
        const free = state.free(resource);
        let best = nodes[0];
        for (const node of nodes) if (free[node]! > free[best!]!) best = node;
        return [
          resource,
          formatAmount(resource, best === undefined ? 0n : state.availableOn(best, resource)),
        ];
      }),
    );

  const [freeCpu, freeMemory] = [state.free('cpu'), state.free('memory')];
  const leastCpu = bounds.map(({ cpu }) => Number(cpu));
  const leastMemory = bounds.map(({ memory }) => Number(memory));
  const graded = (nodes: number[]): number[] => {
    const counts = bounds.map(() => 0);
    for (const node of nodes) {
      let grade = bounds.length - 1;
      while (grade > 0 && (freeCpu[node]! < leastCpu[grade]! || freeMemory[node]! < leastMemory[grade]!))
        grade--;
      counts[grade]!++;
    }
    return counts;
  };

  const [all, open] = [graded(real), graded(schedulable)];
  return {
    largestAvailable: largest(real),
    largestSchedulable: largest(schedulable),
    grades: bounds.map(({ cpu, memory }, grade) => ({
      grade,
      cpu: formatAmount('cpu', cpu),
      memory: formatAmount('memory', memory),
      nodeCount: all[grade]!,
      schedulableNodeCount: open[grade]!,
    })),
  };
}

import { InvalidInput } from '../invalid-input.js';
import { VIRTUAL } from '../cluster/node-columns.js';
import type { NodeTable } from '../cluster/node-table.js';
import { formatAmount, parseAmount, type Quantity } from '../kubernetes/quantity.js';
import { isSchedulable } from './resource-figures.js';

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

/** How the free room is cut up. Virtual nodes are left out, as from the other resource figures. */
export function fragmentationOf(table: NodeTable, bounds: readonly Grade[]): Fragmentation {
  const { flags, allocatable } = table.nodes;
  const isReal = (node: number): boolean => !(flags[node]! & VIRTUAL);
  const real = [...flags.keys()].filter(isReal);
  const open = real.filter((node) => isSchedulable(table, node));
  const offered = [...allocatable]
    .filter(([, { nodes }]) => nodes.some(isReal))
    .map(([resource, { nodes }]) => ({ resource, nodes, free: table.availableWhereOffered(resource) }));

  const largest = (among: number[]): Record<string, Quantity> => {
    const isAmong = new Uint8Array(flags.length);
    for (const node of among) isAmong[node] = 1;
    return Object.fromEntries(
      offered.map(({ resource, nodes, free }) => {
        let best = -1;
        for (let at = 0; at < nodes.length; at++) {
          if (isAmong[nodes[at]!] && (best < 0 || free[at]! > free[best]!)) best = at;
        }
        return [resource, formatAmount(resource, best < 0 ? 0n : table.availableOn(nodes[best]!, resource))];
      }),
    );
  };

  const [freeCpu, freeMemory] = [table.available('cpu'), table.available('memory')];
  const least = bounds.map(({ cpu, memory }) => ({ cpu: Number(cpu), memory: Number(memory) }));
  const graded = (nodes: number[]): number[] => {
    const counts = least.map(() => 0);
    for (const node of nodes) {
      const [cpu, memory] = [freeCpu[node]!, freeMemory[node]!];
      counts[least.findLastIndex((bound) => cpu >= bound.cpu && memory >= bound.memory)]!++;
    }
    return counts;
  };

  const [all, schedulable] = [graded(real), graded(open)];
  return {
    largestAvailable: largest(real),
    largestSchedulable: largest(open),
    grades: bounds.map(({ cpu, memory }, grade) => ({
      grade,
      cpu: formatAmount('cpu', cpu),
      memory: formatAmount('memory', memory),
      nodeCount: all[grade]!,
      schedulableNodeCount: schedulable[grade]!,
    })),
  };
}

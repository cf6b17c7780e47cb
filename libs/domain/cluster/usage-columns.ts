import type { Pod } from '../kubernetes/objects.js';
import { getOrCreate } from '../lookup.js';
import { type Residents, type StoredAmount, storedAmount, type UsageColumns } from './node-columns.js';
import { sortedEntries } from '../ordering.js';
import { type IdenticalPods, UNBOUND } from '../snapshot/identical-pods.js';
import { type Amounts, isSidecar, podRequests, type ResizeRule } from '../kubernetes/pod-requests.js';

type ResidentTraits = Omit<Residents, 'nodes' | 'counts'>;

export interface Usage {
  columns: UsageColumns;
  /** The requests of the pods that have no node yet. */
  pending: Amounts;
}

/** One group's bound pods, and what each of them adds to a sum. */
interface Charge {
  nodes: number[];
  counts: number[];
  each: bigint;
}

/** Charges trimmed pod groups to the named nodes. Pods on any other node count against nothing. */
export function buildUsage(nodeNames: string[], groups: Iterable<IdenticalPods>, rule: ResizeRule): Usage {
  const positions = new Map(nodeNames.map((name, position) => [name, position]));
  const requested = new Map<string, Charge[]>();
  const residents = new Map<string, { traits: ResidentTraits; charges: Charge[] }>();
  const pending: Amounts = new Map();

  for (const group of groups) {
    const nodes: number[] = [];
    const counts: number[] = [];
    let unbound = 0;
    for (const [nodeName, count] of group.counts) {
      const position = positions.get(nodeName);
      if (nodeName === UNBOUND) unbound += count;
      if (position === undefined || count === 0) continue;
      nodes.push(position);
      counts.push(count);
    }

    for (const [resource, each] of podRequests(group, rule)) {
      if (unbound > 0) pending.set(resource, (pending.get(resource) ?? 0n) + each * BigInt(unbound));
      if (nodes.length > 0) getOrCreate(requested, resource, () => []).push({ nodes, counts, each });
    }
    if (nodes.length === 0) continue;
    const traits = residentTraits(group);
    const { charges } = getOrCreate(residents, JSON.stringify(traits), () => ({ traits, charges: [] }));
    charges.push({ nodes, counts, each: 1n });
  }

  const scratch = new Float64Array(nodeNames.length);
  return {
    pending,
    columns: {
      requested: sortedEntries(requested).map(([resource, charges]) => {
        const { nodes, sums } = sumByNode(charges, scratch);
        return {
          resource,
          nodes,
          amounts: sums.every(Number.isSafeInteger) ? sums : exactSums(charges, nodes),
        };
      }),
      residents: sortedEntries(residents).map(([, { traits, charges }]) => {
        const { nodes, sums } = sumByNode(charges, scratch);
        return { ...traits, nodes, counts: sums };
      }),
    },
  };
}

export function residentTraits({ metadata, spec }: Pod): ResidentTraits {
  const running = [...(spec?.initContainers?.filter(isSidecar) ?? []), ...(spec?.containers ?? [])];
  return {
    namespace: metadata?.namespace ?? 'default',
    labels: metadata?.labels ?? {},
    terminating: metadata?.deletionTimestamp !== undefined,
    hostPorts: running.flatMap(({ ports = [] }) => ports.filter(({ hostPort }) => hostPort)),
    antiAffinity: spec?.affinity?.podAntiAffinity?.requiredDuringSchedulingIgnoredDuringExecution ?? [],
  };
}

/** Exact wherever a sum is below 2^53, since every term is positive. `scratch` is all zeros before and after. */
function sumByNode(charges: Charge[], scratch: Float64Array): { nodes: number[]; sums: number[] } {
  const touched: number[] = [];
  for (const { nodes, counts, each } of charges) {
    const amount = Number(each);
    for (let index = 0; index < nodes.length; index++) {
      const node = nodes[index]!;
      if (scratch[node] === 0) touched.push(node);
      scratch[node]! += amount * counts[index]!;
    }
  }
  const sums = touched.sort((a, b) => a - b).map((node) => scratch[node]!);
  for (const node of touched) scratch[node] = 0;
  return { nodes: touched, sums };
}

function exactSums(charges: Charge[], order: number[]): StoredAmount[] {
  const sums = new Map<number, bigint>();
  for (const { nodes, counts, each } of charges) {
    nodes.forEach((node, index) => sums.set(node, (sums.get(node) ?? 0n) + each * BigInt(counts[index]!)));
  }
  return order.map((node) => storedAmount(sums.get(node)!));
}

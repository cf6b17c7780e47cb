import type { Pod } from './kubernetes.js';
import { getOrCreate } from './lookup.js';
import { type Residents, storedAmount, type UsageColumns } from './node-columns.js';
import { sortedEntries } from './ordering.js';
import { type PodGroup, UNBOUND } from './pod-groups.js';
import { type Amounts, isSidecar, podRequests, type ResizeRule } from './pod-requests.js';

type ResidentTraits = Omit<Residents, 'nodes' | 'counts'>;

export interface Usage {
  columns: UsageColumns;
  /** The requests of the pods that have no node yet. */
  pending: Amounts;
}

/** Charges trimmed pod groups to the named nodes. Pods on any other node count against nothing. */
export function buildUsage(nodeNames: string[], groups: Iterable<PodGroup>, rule: ResizeRule): Usage {
  const positions = new Map(nodeNames.map((name, position) => [name, position]));
  const requested = new Map<string, Map<number, bigint>>();
  const residents = new Map<string, { traits: ResidentTraits; counts: Map<number, number> }>();
  const pending: Amounts = new Map();

  for (const group of groups) {
    const bound: [position: number, count: number][] = [];
    let unbound = 0;
    for (const [nodeName, count] of group.counts) {
      const position = positions.get(nodeName);
      if (nodeName === UNBOUND) unbound += count;
      else if (position !== undefined && count > 0) bound.push([position, count]);
    }

    for (const [resource, amount] of podRequests(group, rule)) {
      if (unbound > 0) pending.set(resource, (pending.get(resource) ?? 0n) + amount * BigInt(unbound));
      if (bound.length === 0) continue;
      const sums = getOrCreate(requested, resource, () => new Map<number, bigint>());
      for (const [position, count] of bound) {
        sums.set(position, (sums.get(position) ?? 0n) + (count === 1 ? amount : amount * BigInt(count)));
      }
    }

    if (bound.length === 0) continue;
    const traits = residentTraits(group);
    const { counts } = getOrCreate(residents, JSON.stringify(traits), () => ({
      traits,
      counts: new Map<number, number>(),
    }));
    for (const [position, count] of bound) counts.set(position, (counts.get(position) ?? 0) + count);
  }

  return {
    pending,
    columns: {
      requested: sortedEntries(requested).map(([resource, sums]) => {
        const nodes = ascendingKeys(sums);
        return { resource, nodes, amounts: nodes.map((node) => storedAmount(sums.get(node) ?? 0n)) };
      }),
      residents: sortedEntries(residents).map(([, { traits, counts }]) => {
        const nodes = ascendingKeys(counts);
        return { ...traits, nodes, counts: nodes.map((node) => counts.get(node) ?? 0) };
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

function ascendingKeys(byPosition: Map<number, unknown>): number[] {
  return Array.from(Int32Array.from(byPosition.keys()).sort());
}

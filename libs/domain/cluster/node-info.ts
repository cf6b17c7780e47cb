import type { Labels, Node, ResourceList, Taint } from '../kubernetes/objects.js';
import type { Amounts } from '../kubernetes/pod-requests.js';
import { parseAmount } from '../kubernetes/quantity.js';
import { sortedEntries } from '../ordering.js';
import { type PackedNodes, packNodes } from '../snapshot/stored-delta.js';

export const READY = 1;
export const CORDONED = 2;
export const VIRTUAL = 4;
/** The Ready condition is Unknown: the node controller has lost touch with the kubelet. */
export const UNREACHABLE = 8;
export const FLAG_COMBINATIONS = 16;

/** What scheduling needs of a Node. Nodes share their lists where those are equal, so none may be written to. */
export interface NodeInfo {
  readonly name: string;
  readonly flags: number;
  readonly labelKeys: readonly string[];
  /** In step with `labelKeys`. */
  readonly labelValues: readonly string[];
  readonly taints: Taint[] | undefined;
  readonly capacity: Amounts;
  readonly allocatable: Amounts;
  /** For a node that a pool would add: the name of the live node that it is a copy of. */
  readonly copyOf?: string;
}

export function labelOf(node: Pick<NodeInfo, 'labelKeys' | 'labelValues'>, key: string): string | undefined {
  const index = node.labelKeys.indexOf(key);
  return index < 0 ? undefined : node.labelValues[index];
}

export function labelsOf({ labelKeys, labelValues }: NodeInfo): Labels {
  return Object.fromEntries(labelKeys.map((key, index) => [key, labelValues[index]!]));
}

/** Takes a trimmed node. */
export function nodeInfoOf(node: Node): NodeInfo {
  return unpackNodes(packNodes([node]))[0]!;
}

export function unpackNodes({ texts, labelKeys, states, resourceLists, rows }: PackedNodes): NodeInfo[] {
  const amounts = resourceLists.map(amountsOf);
  const stateFlags = states.map(flagsOf);
  return rows.map((row): NodeInfo => {
    const [name, keys, state, capacity, allocatable] = row;
    const labels = { labelKeys: labelKeys[keys]!, labelValues: row.slice(5).map((value) => texts[value]!) };
    const isVirtual =
      labelOf(labels, 'type') === 'virtual-kubelet' || labelOf(labels, 'liqo.io/type') === 'virtual-node';
    return {
      name: texts[name]!,
      flags: stateFlags[state]! | (isVirtual ? VIRTUAL : 0),
      labelKeys: labels.labelKeys,
      labelValues: labels.labelValues,
      taints: states[state]!.spec?.taints,
      capacity: amounts[capacity]!,
      allocatable: amounts[allocatable]!,
    };
  });
}

function amountsOf(list: ResourceList): Amounts {
  const entries = sortedEntries(Object.entries(list));
  return new Map(entries.map(([resource, quantity]) => [resource, parseAmount(resource, quantity)]));
}

function flagsOf({ spec, conditions }: PackedNodes['states'][number]): number {
  const ready = conditions?.find(({ type }) => type === 'Ready')?.status;
  return (
    (ready === 'True' ? READY : 0) |
    (ready === 'Unknown' ? UNREACHABLE : 0) |
    (spec?.unschedulable ? CORDONED : 0)
  );
}

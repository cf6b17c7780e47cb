import type { Labels, Requirement, Taint } from '../kubernetes/objects.js';
import { satisfies } from '../kubernetes/label-selector.js';
import { getOrCreate } from '../lookup.js';
import type { NodeColumns } from './node-columns.js';
import { packPositions } from './positions.js';
import { SparseAmounts, positionIn } from './sparse-amounts.js';

/** One byte per node, by position: 1 for the nodes that are meant. */
export type NodeMask = Uint8Array;

/** A label on every node: node i has `values[codes[i]]`, and code -1 where it lacks the label. */
export interface LabelValues {
  values: readonly string[];
  codes: Int32Array;
}

/** A cluster's nodes, without their pods. Nodes are addressed by their position in `names`. */
export class NodeSet {
  readonly size: number;
  readonly names: readonly string[];
  readonly flags: Uint8Array;
  readonly distinctFlags: readonly number[];
  readonly taintSets: readonly Taint[][];
  readonly taintCodes: Int32Array;
  readonly capacity: ReadonlyMap<string, SparseAmounts>;
  readonly allocatable: ReadonlyMap<string, SparseAmounts>;
  private readonly labels: Map<string, { values: string[]; nodes: Int32Array; codes: Int32Array }>;
  private readonly expanded = new Map<string, LabelValues>();

  constructor(columns: NodeColumns) {
    this.size = columns.names.length;
    this.names = columns.names;
    this.flags = new Uint8Array(columns.flags);
    this.distinctFlags = [...new Set(columns.flags)];
    this.taintSets = columns.taintSets;
    this.taintCodes = new Int32Array(columns.taintCodes);
    this.capacity = SparseAmounts.byResource(columns.capacity);
    this.allocatable = SparseAmounts.byResource(columns.allocatable);
    this.labels = new Map(
      columns.labels.map(({ key, values, nodes, codes }) => [
        key,
        {
          // The hostname label mostly repeats the names, which then need not be held twice.
          values: values.map((value, index) =>
            value === columns.names[index] ? columns.names[index] : value,
          ),
          nodes: packPositions(nodes),
          codes: new Int32Array(codes),
        },
      ]),
    );
  }

  label(key: string): LabelValues {
    const column = this.labels.get(key);
    if (!column) return { values: [], codes: new Int32Array(this.size).fill(-1) };
    if (column.nodes.length === this.size) return column;
    return getOrCreate(this.expanded, key, () => {
      const codes = new Int32Array(this.size).fill(-1);
      column.nodes.forEach((node, index) => (codes[node] = column.codes[index]!));
      return { values: column.values, codes };
    });
  }

  /** The nodes whose labels meet every requirement. */
  matching(requirements: readonly Requirement[]): NodeMask {
    const mask = new Uint8Array(this.size).fill(1);
    for (const requirement of requirements) {
      const { values, codes } = this.label(requirement.key);
      const verdicts = verdictsOn(requirement, values);
      for (let node = 0; node < mask.length; node++) mask[node]! &= verdicts[codes[node]! + 1]!;
    }
    return mask;
  }

  labelsOf(node: number): Labels {
    const found: [string, string][] = [];
    for (const [key, { values, nodes, codes }] of this.labels) {
      const index = positionIn(nodes, node);
      if (index >= 0) found.push([key, values[codes[index]!]!]);
    }
    return Object.fromEntries(found);
  }

  taintsOf(node: number): Taint[] {
    return this.taintSets[this.taintCodes[node]!]!;
  }

  /** How many nodes have the flag, of those in the mask or of all. */
  count(flag: number, mask?: NodeMask): number {
    return this.flags.reduce((sum, flags, node) => sum + (flags & flag && mask?.[node] !== 0 ? 1 : 0), 0);
  }
}

/** Whether the requirement holds for an absent label, and then for each of the values. */
export function verdictsOn(requirement: Requirement, values: readonly string[]): Uint8Array {
  const { operator } = requirement;
  // A list of hostnames can be as long as the cluster is large.
  const listed = operator === 'In' || operator === 'NotIn' ? new Set(requirement.values) : undefined;
  const verdicts = new Uint8Array(values.length + 1);
  verdicts[0] = Number(satisfies(requirement, undefined));
  for (let code = 0; code < values.length; code++) {
    const value = values[code]!;
    verdicts[code + 1] = Number(
      listed ? listed.has(value) === (operator === 'In') : satisfies(requirement, value),
    );
  }
  return verdicts;
}

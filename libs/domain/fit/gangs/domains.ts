import type { NodeSet } from '../../cluster/node-set.js';
import type { NodeSelectorTerm } from '../../kubernetes/objects.js';

/** A cluster's nodes divided by a topology level, such as into racks. */
export interface Domains {
  /** The node label, or words for the tier of HyperNodes. */
  key: string;
  /** By code. */
  names: readonly string[];
  /** By slot: the code of the node's domain, or -1 for none. */
  codes: Int32Array;
  /** Terms that match the domain's nodes. Absent if those are all nodes. */
  termsOf: (code: number) => NodeSelectorTerm[] | undefined;
  /** What may have put nodes in other domains than these. */
  notEvaluated?: string[];
}

export function domainsByLabel(nodes: NodeSet, key: string): Domains {
  const { values, codes } = nodes.label(key);
  return {
    key,
    names: values,
    codes,
    termsOf: (code) => [{ matchExpressions: [{ key, operator: 'In', values: [values[code]!] }] }],
  };
}

import type { NodeSelectorTerm, Requirement } from '../kubernetes/objects.js';
import { requirementsOf } from '../kubernetes/label-selector.js';
import { sortedEntries } from '../ordering.js';
import type { TemplateSpec } from './pod-template.js';

/** An answer leaves out a node affinity that would have more. */
export const MAX_MERGED_TERMS = 10_000;

export interface NodeAffinity {
  requiredDuringSchedulingIgnoredDuringExecution: { nodeSelectorTerms: NodeSelectorTerm[] };
}

export function requiring(nodeSelectorTerms: NodeSelectorTerm[]): NodeAffinity {
  return { requiredDuringSchedulingIgnoredDuringExecution: { nodeSelectorTerms } };
}

/** The node selector ANDed into each term of the required node affinity. Undefined when nothing constrains. */
export function requiredTerms({
  nodeSelector,
  nodeName,
  affinity,
}: TemplateSpec): NodeSelectorTerm[] | undefined {
  const selector: NodeSelectorTerm = {
    matchExpressions: requirementsOf({ matchLabels: nodeSelector }),
    matchFields: nodeName ? [nameIs(nodeName)] : [],
  };
  const required = affinity?.nodeAffinity?.requiredDuringSchedulingIgnoredDuringExecution;
  return intersectTerms(
    isEmptyTerm(selector) ? undefined : [selector],
    required && (required.nodeSelectorTerms ?? []),
  );
}

export function nameIs(nodeName: string): Requirement {
  return { key: 'metadata.name', operator: 'In', values: [nodeName] };
}

/** An empty term matches no node. */
export function isEmptyTerm({ matchExpressions = [], matchFields = [] }: NodeSelectorTerm): boolean {
  return matchExpressions.length + matchFields.length === 0;
}

/** The terms for the nodes that both lists match, in one fixed spelling. Undefined stands for every node. */
export function intersectTerms(
  left: NodeSelectorTerm[] | undefined,
  right: NodeSelectorTerm[] | undefined,
): NodeSelectorTerm[] | undefined {
  if (!left && !right) return undefined;
  // Each requirement is spelled out once, however many terms it is merged into.
  const spellings = new Map<string, Requirement>();
  const spell = (requirements: Requirement[] = []): string[] =>
    requirements.map(({ key, operator, values = [] }) => {
      const canonical = { key, operator, ...(values.length > 0 && { values: [...new Set(values)].sort() }) };
      const text = JSON.stringify(canonical);
      spellings.set(text, canonical);
      return text;
    });
  const [lefts, rights] = [left, right].map((terms) =>
    (terms?.filter((term) => !isEmptyTerm(term)) ?? [{}]).map(({ matchExpressions, matchFields }) => ({
      expressions: spell(matchExpressions),
      fields: spell(matchFields),
    })),
  );
  const inOrder = sortedEntries(spellings);
  const rankOf = new Map(inOrder.map(([text], rank) => [text, rank]));
  const ranks = (a: string[], b: string[]): number[] =>
    [...new Set([...a, ...b].map((text) => rankOf.get(text)!))].sort((x, y) => x - y);

  const terms = new Map<string, NodeSelectorTerm>();
  for (const a of lefts!) {
    for (const b of rights!) {
      const [expressions, fields] = [ranks(a.expressions, b.expressions), ranks(a.fields, b.fields)];
      terms.set(sortKey(expressions, fields), {
        ...(expressions.length > 0 && { matchExpressions: expressions.map((rank) => inOrder[rank]![1]) }),
        ...(fields.length > 0 && { matchFields: fields.map((rank) => inOrder[rank]![1]) }),
      });
    }
  }
  // The API server refuses a list without terms, so "no node" is written as one empty term.
  return terms.size > 0 ? sortedEntries(terms).map(([, term]) => term) : [{}];
}

/** Orders terms as their JSON would, but is short. A list comes after one that it begins, since "]" sorts last. */
function sortKey(expressions: number[], fields: number[]): string {
  const list = (ranks: number[]): string => ranks.map((rank) => `${rank}`.padStart(8, '0')).join();
  return `${list(expressions)}]${list(fields)}]`;
}

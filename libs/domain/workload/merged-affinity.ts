import type { NodeSelectorTerm, Requirement } from '../kubernetes/objects.js';
import { requirementsOf } from '../kubernetes/label-selector.js';
import { sortedEntries } from '../ordering.js';
import type { TemplateSpec } from './pod-template.js';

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
  const alternatives = (terms?: NodeSelectorTerm[]): NodeSelectorTerm[] =>
    terms?.filter((term) => !isEmptyTerm(term)) ?? [{}];
  const others = alternatives(right);
  const terms = alternatives(left).flatMap((a) =>
    others.map((b) => {
      const matchExpressions = canonical(a.matchExpressions, b.matchExpressions);
      const matchFields = canonical(a.matchFields, b.matchFields);
      return {
        ...(matchExpressions.length > 0 && { matchExpressions }),
        ...(matchFields.length > 0 && { matchFields }),
      };
    }),
  );
  // The API server refuses a list without terms, so "no node" is written as one empty term.
  return terms.length > 0 ? sortedSet(terms) : [{}];
}

function canonical(a: Requirement[] = [], b: Requirement[] = []): Requirement[] {
  return sortedSet(
    [...a, ...b].map(({ key, operator, values = [] }) => ({
      key,
      operator,
      ...(values.length > 0 && { values: [...new Set(values)].sort() }),
    })),
  );
}

function sortedSet<T>(items: T[]): T[] {
  return sortedEntries(new Map(items.map((item) => [JSON.stringify(item), item]))).map(([, item]) => item);
}

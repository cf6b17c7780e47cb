import type {
  LabelSelector,
  Labels,
  PodAffinityTerm,
  Requirement,
  TemplateTerm,
} from '../kubernetes/objects.js';
import { matchesLabels, requirementsOf, satisfies } from '../kubernetes/label-selector.js';
import { own } from '../lookup.js';
import { PER_POD_LABELS } from '../kubernetes/trim.js';

const NAMESPACE_NAME = 'kubernetes.io/metadata.name';

export interface Labelled {
  namespace: string;
  labels: Labels;
}

/** The API server writes `matchLabelKeys` and `mismatchLabelKeys` into the selector, with the pod's own values. */
export function withLabelKeys(
  { labelSelector, matchLabelKeys = [], mismatchLabelKeys = [] }: Omit<TemplateTerm, 'topologyKey'>,
  labels: Labels,
): LabelSelector | undefined {
  const from = (keys: string[], operator: Requirement['operator']): Requirement[] =>
    keys.flatMap((key) => {
      const value = own(labels, key);
      return value === undefined ? [] : [{ key, operator, values: [value] }];
    });
  return (
    labelSelector && {
      matchExpressions: [
        ...requirementsOf(labelSelector),
        ...from(matchLabelKeys, 'In'),
        ...from(mismatchLabelKeys, 'NotIn'),
      ],
    }
  );
}

/**
 * Whether a term of a pod in the namespace `home` selects a pod. Namespaces are known by name alone, so a
 * requirement on any other of their labels is taken to be `unknown`.
 */
export function termSelector(
  term: PodAffinityTerm,
  home: string,
  unknown: boolean,
): (pod: Labelled) => boolean {
  const { labelSelector, namespaceSelector, namespaces = [] } = term;
  if (!labelSelector) return () => false;
  const requirements = requirementsOf(labelSelector);
  const named = namespaces.length === 0 && !namespaceSelector ? [home] : namespaces;
  const selected = namespaceSelector && requirementsOf(namespaceSelector);
  return ({ namespace, labels }) =>
    (named.includes(namespace) ||
      (selected?.every((each) => (each.key === NAMESPACE_NAME ? satisfies(each, namespace) : unknown)) ??
        false)) &&
    matchesLabels(requirements, labels);
}

/** The labels that a term depends on and a snapshot does not hold. */
export function unknownLabels(term: Omit<TemplateTerm, 'topologyKey'>): string[] {
  const keysOf = (selector: LabelSelector = {}): string[] => requirementsOf(selector).map(({ key }) => key);
  return [
    ...[...keysOf(term.labelSelector), ...(term.matchLabelKeys ?? []), ...(term.mismatchLabelKeys ?? [])]
      .filter((key) => PER_POD_LABELS.has(key))
      .map((key) => `the per-pod label ${key}`),
    ...keysOf(term.namespaceSelector)
      .filter((key) => key !== NAMESPACE_NAME)
      .map((key) => `the namespace label ${key}`),
  ];
}

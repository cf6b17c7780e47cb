import type { ExistingPods, PodsOnNodes } from '../cluster/existing-pods.js';
import type {
  LabelSelector,
  Labels,
  PodAffinityTerm,
  Requirement,
  TemplateTerm,
} from '../kubernetes/objects.js';
import { LabelMatcher } from '../kubernetes/label-matcher.js';
import { matchesLabels, requirementsOf } from '../kubernetes/label-selector.js';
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

/** The pods that an affinity term or a spread constraint is about. */
export class TermSelector {
  /** Absent for a term without a selector, which selects no pod. */
  readonly requirements?: readonly Requirement[];
  /** Made when a cluster's pods are searched. Testing one pod is quicker without. */
  private matcher?: LabelMatcher;
  private readonly named: ReadonlySet<string>;
  /** Tests the namespaces that are not named. */
  private readonly byName?: LabelMatcher;

  /**
   * `home` is the namespace of the pod that has the term. Namespaces are known by name alone, so a requirement on any
   * other of their labels is taken to be `ifUnknown`.
   */
  constructor(
    { labelSelector, namespaceSelector, namespaces = [] }: Omit<PodAffinityTerm, 'topologyKey'>,
    home: string,
    ifUnknown: boolean,
  ) {
    this.requirements = labelSelector && requirementsOf(labelSelector);
    this.named = new Set(namespaces.length === 0 && !namespaceSelector ? [home] : namespaces);
    const requirements = requirementsOf(namespaceSelector ?? {});
    const known = requirements.filter(({ key }) => key === NAMESPACE_NAME);
    if (namespaceSelector && (ifUnknown || known.length === requirements.length))
      this.byName = LabelMatcher.of(known);
  }

  selects({ namespace, labels }: Labelled): boolean {
    if (!this.requirements || !this.isIn(namespace)) return false;
    return this.matcher?.matches(labels) ?? matchesLabels(this.requirements, labels);
  }

  /** Among these are all of the layer's pods that it selects. */
  candidatesIn(layer: ExistingPods): PodsOnNodes[] {
    return this.requirements ? layer.mayMatch(...this.search(this.requirements)) : [];
  }

  /** How many labels it would have to test. */
  costIn(pods: ExistingPods): number {
    return this.requirements ? pods.costOfMatching(...this.search(this.requirements)) : 0;
  }

  private search(requirements: readonly Requirement[]): [LabelMatcher, ReadonlySet<string> | undefined] {
    return [(this.matcher ??= LabelMatcher.of(requirements)), this.byName ? undefined : this.named];
  }

  private isIn(namespace: string): boolean {
    return this.named.has(namespace) || (this.byName?.matches({ [NAMESPACE_NAME]: namespace }) ?? false);
  }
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

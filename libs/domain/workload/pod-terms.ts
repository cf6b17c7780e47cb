import type { ExistingPods, Namespaces, PodsOnNodes } from '../cluster/existing-pods.js';
import type {
  LabelSelector,
  Labels,
  PodAffinityTerm,
  Requirement,
  TemplateTerm,
} from '../kubernetes/objects.js';
import { LabelMatcher } from '../kubernetes/label-matcher.js';
import { requirementsOf } from '../kubernetes/label-selector.js';
import { getOrCreate, own } from '../lookup.js';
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
  readonly labels?: LabelMatcher;
  private readonly named: ReadonlySet<string>;
  /** Tests the namespaces that are not named. */
  private readonly byName?: LabelMatcher;

  /**
   * `home` is the namespace of the pod that has the term. Namespaces are known by name alone, so a requirement on any
   * other of their labels is taken to be `ifUnknown`.
   */
  constructor(
    { labelSelector, namespaceSelector, namespaces = [] }: PodAffinityTerm,
    home: string,
    ifUnknown: boolean,
  ) {
    this.labels = labelSelector && LabelMatcher.of(requirementsOf(labelSelector));
    this.named = new Set(namespaces.length === 0 && !namespaceSelector ? [home] : namespaces);
    const requirements = requirementsOf(namespaceSelector ?? {});
    const known = requirements.filter(({ key }) => key === NAMESPACE_NAME);
    if (namespaceSelector && (ifUnknown || known.length === requirements.length))
      this.byName = LabelMatcher.of(known);
  }

  selects({ namespace, labels }: Labelled): boolean {
    return this.labels !== undefined && this.isIn(namespace) && this.labels.matches(labels);
  }

  selectFrom(pods: ExistingPods): PodsOnNodes[] {
    return this.labels ? pods.select(this.labels, this.namespaces()) : [];
  }

  /** How many labels `selectFrom` would have to test. */
  costIn(pods: ExistingPods): number {
    return this.labels ? pods.costOfSelecting(this.labels, this.namespaces()) : 0;
  }

  private namespaces(): Namespaces {
    if (!this.byName) return this.named;
    const verdicts = new Map<string, boolean>();
    return (namespace) => getOrCreate(verdicts, namespace, () => this.isIn(namespace));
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

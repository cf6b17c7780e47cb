// What the filters ask about a cluster's existing pods. Among many unlike pods this is most of a fit's work.
import type { ExistingPods } from '../../cluster/existing-pods.js';
import type { PodQuery } from '../../cluster/pod-census.js';
import type { PodInfo } from '../../cluster/pod-info.js';
import { requirementsOf } from '../../kubernetes/label-selector.js';
import type { PodAffinityTerm } from '../../kubernetes/objects.js';
import { PER_POD_LABELS } from '../../kubernetes/trim.js';
import type { Steps } from '../../steps.js';
import type { PodSet } from '../../workload/pod-set.js';
import { type Labelled, TermSelector, unknownLabels } from '../../workload/pod-terms.js';

/** A selector that names a label's values tests only the pods that have them. */
export const MAX_LABEL_TESTS = 500_000;
/** Fewer different pods are counted in one go. */
const COUNTED_AHEAD_FROM = 1000;

// The headings of `selectedBy`.
export const RUNNING = 'running';
export const TERMINATING = 'terminating';
// The starts of the headings of `avoiding`. A topology key, or the words for an unknown label, follow.
export const AVOIDS_ON = 'avoids on ';
export const DEPENDS_ON = 'depends on ';

type Rules = readonly { selector: TermSelector }[];

const [IS_RUNNING, IS_TERMINATING, IS_NOT_SELECTED] = [[RUNNING], [TERMINATING], []];

/** The pods that every one of the rules selects. `identity` is the rule, or the list of them. */
export function selectedBy(identity: Rules[number] | Rules): PodQuery {
  const rules = 'selector' in identity ? [identity] : identity;
  return {
    identity,
    candidatesIn: (layer) => rules[0]!.selector.candidatesIn(layer),
    headingsOf(pod) {
      for (const { selector } of rules) if (!selector.selects(pod)) return IS_NOT_SELECTED;
      return pod.terminating ? IS_TERMINATING : IS_RUNNING;
    },
  };
}

/** The pods whose own anti-affinity selects the pod set, or might if more labels were known. */
export function avoiding(podSet: Labelled): PodQuery {
  // Unlike pods of one workload share their terms, which are then tested once.
  let latest: (Pick<PodInfo, 'antiAffinity' | 'namespace'> & { headings: string[] }) | undefined;
  return {
    // Admission may copy the pod set, and leaves it its labels.
    identity: podSet.labels,
    candidatesIn: (layer) => layer.mayAvoid(podSet.labels),
    headingsOf({ antiAffinity, namespace }) {
      if (latest?.antiAffinity !== antiAffinity || latest.namespace !== namespace) {
        const headings = antiAffinity.flatMap((term) => headingsOfTerm(term, namespace, podSet));
        latest = { antiAffinity, namespace, headings };
      }
      return latest.headings;
    },
  };
}

function headingsOfTerm(term: PodAffinityTerm, home: string, podSet: Labelled): string[] {
  const unknown = unknownLabels(term).map((label) => DEPENDS_ON + label);
  if (new TermSelector(term, home, true).selects(podSet)) return [AVOIDS_ON + term.topologyKey, ...unknown];
  return unknown.length > 0 && maySelect(term, home, podSet) ? unknown : [];
}

/** Whether the term selects the replicas once its requirements on per-pod labels are set aside. */
function maySelect(term: PodAffinityTerm, home: string, podSet: Labelled): boolean {
  const matchExpressions = requirementsOf(term.labelSelector ?? {}).filter(
    ({ key }) => !PER_POD_LABELS.has(key),
  );
  return new TermSelector({ ...term, labelSelector: { matchExpressions } }, home, true).selects(podSet);
}

/** How many labels the pod set's selectors would have to test. */
export function labelTestsOf({ affinity, antiAffinity, spread }: PodSet, pods: ExistingPods): number {
  let tests = 0;
  for (const rules of [affinity, antiAffinity, spread])
    for (const { selector } of rules) tests += selector.costIn(pods);
  return tests;
}

/** Counts in short steps what the filters will ask about these pod sets. Gives the function that lets the counts go. */
export function* countPodsAhead(pods: ExistingPods, podSets: readonly PodSet[]): Steps<() => void> {
  const queries: PodQuery[] = [];
  for (const podSet of pods.size < COUNTED_AHEAD_FROM ? [] : podSets)
    queries.push(...(yield* affordableQueries(podSet, pods)));
  for (const query of queries) yield* pods.countAhead(query);
  return () => queries.forEach((query) => pods.forget(query));
}

/** None if the fit is going to refuse them. */
function* affordableQueries(podSet: PodSet, pods: ExistingPods): Steps<PodQuery[]> {
  const { affinity, antiAffinity, spread } = podSet;
  let tests = 0;
  for (const { selector } of [...affinity, ...antiAffinity, ...spread]) {
    if ((tests += selector.costIn(pods)) > MAX_LABEL_TESTS) return [];
    yield;
  }
  const identities = [...antiAffinity, ...spread, ...(affinity.length > 0 ? [affinity] : [])];
  return [avoiding(podSet), ...identities.map(selectedBy)];
}

import { LABEL_VALUE } from '../kubernetes/label-selector.js';
import { type PodSet, preparePodSet } from '../workload/pod-set.js';
import type { WorkloadTemplate } from '../workload/pod-template.js';
import { togetherOf, type Workload } from '../workload/workload.js';
import { countedWorkload, type WrittenWorkload } from '../workload/written-workload.js';
import { RESERVATION_LABEL, type StoredReservation, type StoredWorkload } from './reservation.js';

/** Keeps every template whole. The request's `namespace` comes before the manifests'. */
export function storedWorkloadOf(
  written: WrittenWorkload,
  { namespace, topologyKey }: { namespace?: string; topologyKey?: string } = {},
): StoredWorkload {
  const [first, ...otherTemplates] = written.podSets.map(({ template }) => ({
    ...template,
    namespace: namespace ?? template.namespace,
  }));
  const together = togetherOf(written, topologyKey);
  return {
    ...first!,
    ...countedWorkload(written),
    ...(otherTemplates.length > 0 && { otherTemplates }),
    ...(together.length > 0 && { together }),
  };
}

export function templatesOf(workload: StoredWorkload): WorkloadTemplate[] {
  const { otherTemplates = [], together, podSets, ...first } = workload;
  return [first, ...otherTemplates];
}

export function podSetCountOf({ otherTemplates = [] }: StoredWorkload): number {
  return 1 + otherTemplates.length;
}

/** For each pod set, the value of POD_SET_LABEL: its name, or its index if some name is no label value. */
export function podSetLabelsOf({ podSets = [] }: StoredWorkload): string[] {
  const names = podSets.map(({ name }) => name);
  return names.every((name) => name && LABEL_VALUE.test(name)) ? names : names.map((_, index) => `${index}`);
}

/** The workload as its pods will be. Of a reservation by `replicas`, one copy is one replica. */
export function reservedWorkload({
  id,
  workload,
  copies,
  selector,
}: Pick<StoredReservation, 'id' | 'workload' | 'copies' | 'selector'>): Workload {
  const podSets = templatesOf(workload).map((template, index) => {
    const counted = workload.podSets?.[index];
    const prepare = (labels: WorkloadTemplate['labels']): PodSet =>
      preparePodSet({ ...template, labels }, copies === null ? 1 : counted!.count, counted?.name);
    if (selector) return prepare(template.labels);

    const { [RESERVATION_LABEL]: earlier, ...labels } = template.labels ?? {};
    const podSet = prepare({ ...labels, [RESERVATION_LABEL]: id });
    // With the key of the bare pod set, fit knows reservations of one workload for the same, and subtracts exactly.
    return selectsOnReservation(podSet) ? podSet : { ...podSet, key: prepare(labels).key };
  });
  return { podSets, together: workload.together };
}

function selectsOnReservation({ affinity, antiAffinity, spread }: PodSet): boolean {
  return [...affinity, ...antiAffinity, ...spread].some(({ selector }) =>
    selector.requirements?.some(({ key }) => key === RESERVATION_LABEL),
  );
}

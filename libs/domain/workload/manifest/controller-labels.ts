import { LABEL_VALUE } from '../../kubernetes/label-selector.js';
import type { Labels, TemplateTerm } from '../../kubernetes/objects.js';
import type { WorkloadTemplate } from '../pod-template.js';
import type { FoundPodSet } from './reader.js';

/** The label keys that the templates' rules between pods depend on. */
export function selectedKeysOf(templates: readonly WorkloadTemplate[]): Set<string> {
  const terms = templates.flatMap(
    ({ spec: { affinity, topologySpreadConstraints = [] } }): TemplateTerm[] => [
      ...(affinity?.podAffinity?.requiredDuringSchedulingIgnoredDuringExecution ?? []),
      ...(affinity?.podAntiAffinity?.requiredDuringSchedulingIgnoredDuringExecution ?? []),
      ...topologySpreadConstraints.filter(({ whenUnsatisfiable }) => whenUnsatisfiable !== 'ScheduleAnyway'),
    ],
  );
  return new Set(
    terms.flatMap(({ labelSelector, matchLabelKeys = [], mismatchLabelKeys = [] }) => [
      ...Object.keys(labelSelector?.matchLabels ?? {}),
      ...(labelSelector?.matchExpressions ?? []).map(({ key }) => key),
      ...matchLabelKeys,
      ...mismatchLabelKeys,
    ]),
  );
}

/**
 * Adds the labels that the controller gives the pods. Those of the instance, such as the job's name, are added only
 * where a rule depends on them: a reservation knows its pods by their labels, and a second copy has another name.
 */
export function withControllerLabels(
  template: WorkloadTemplate,
  { roleLabels, instanceLabels = {} }: FoundPodSet,
  selected: ReadonlySet<string>,
): WorkloadTemplate {
  const labels: Labels = { ...template.labels };
  const unknown: string[] = [];
  const needed = Object.entries(instanceLabels).filter(
    ([key]) => selected.has(key) || Object.hasOwn(labels, key),
  );
  const given = Object.entries({ ...Object.fromEntries(needed), ...roleLabels });
  if (given.length === 0) return template;
  for (const [key, value] of given) {
    if (value !== undefined && LABEL_VALUE.test(value)) labels[key] = value;
    else if (selected.has(key))
      unknown.push(`a selector depends on ${key}, whose value the controller decides`);
  }
  return { ...template, labels, notEvaluated: [...(template.notEvaluated ?? []), ...unknown] };
}

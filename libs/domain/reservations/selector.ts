// A selector that finds a reservation's pods in place of its label.
import { InvalidInput } from '../invalid-input.js';
import { requirementsOf, satisfies } from '../kubernetes/label-selector.js';
import type { LabelSelector } from '../kubernetes/objects.js';
import { PER_POD_LABELS } from '../kubernetes/trim.js';
import { own } from '../lookup.js';
import type { WrittenWorkload } from '../workload/written-workload.js';
import type { StoredWorkload } from './reservation.js';
import { templatesOf } from './reserved-workload.js';

const MAX_KIBIBYTES = 4;

/** Refuses one that could never find the workload's pods, or would have to be tried on all of a namespace's. */
export function checkSelector(selector: LabelSelector, { podSets }: WrittenWorkload, field: string): void {
  const refuse = (message: string): never => {
    throw new InvalidInput(message, field);
  };
  const requirements = requirementsOf(selector);
  if (JSON.stringify(selector).length > MAX_KIBIBYTES * 1024) refuse(`is larger than ${MAX_KIBIBYTES} KiB`);
  if (!requirements.some(({ operator }) => operator === 'In'))
    refuse("must name a label's value, with matchLabels or In");
  for (const requirement of requirements) {
    const { key } = requirement;
    if (PER_POD_LABELS.has(key)) refuse(`${key} differs on each pod, and snapshots leave it out`);
    for (const { name, template } of podSets) {
      const value = own(template.labels, key);
      if (value !== undefined && !satisfies(requirement, value))
        refuse(`does not select the pods of ${name}, which have the label ${key}=${value}`);
    }
  }
}

/** What may keep the selector from finding the pods, whose room would then be counted twice. */
export function selectorWarnings(selector: LabelSelector, workload: StoredWorkload): string[] {
  const templates = templatesOf(workload);
  const lacking = requirementsOf(selector)
    .filter((requirement) => !satisfies(requirement, undefined))
    .map(({ key }) => key)
    .filter((key) => templates.some(({ labels }) => own(labels, key) === undefined));
  return [
    ...[...new Set(lacking)].map(
      (key) => `the selector needs the label ${key}, which a template lacks: its controller has to add it`,
    ),
    ...(templates.some(({ namespace }) => namespace === undefined)
      ? ['the workload names no namespace, so the selector finds pods in "default" only']
      : []),
  ];
}

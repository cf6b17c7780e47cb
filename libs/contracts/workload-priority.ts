import { z } from 'zod';
import type { ManifestDocument } from '#domain/workload/manifest/documents.js';
import type { WorkloadTemplate } from '#domain/workload/pod-template.js';
import { flag, integer, maybe, text } from './scalars.js';
import type { TemplateSource } from './template-source.js';
import { preemptionPolicy } from './workload-template.js';

const HIGHEST_USER_PRIORITY = 1_000_000_000;

const priorityClass = z
  .object({
    metadata: z.object({ name: text }),
    value: maybe(integer),
    globalDefault: maybe(flag),
    preemptionPolicy,
  })
  .refine(
    ({ metadata, value = 0 }) => value <= HIGHEST_USER_PRIORITY || metadata.name.startsWith('system-'),
    {
      path: ['value'],
      message: `at most ${HIGHEST_USER_PRIORITY}`,
    },
  );

export function isPriorityClass({ kind, group }: ManifestDocument): boolean {
  return kind === 'PriorityClass' && (group === '' || group === 'scheduling.k8s.io');
}

/** Adds the PriorityClass among the documents that the pod names, or if it names none, the one that is the default. */
export function withPriorityClass(template: WorkloadTemplate, source: TemplateSource): WorkloadTemplate {
  const { priorityClassName } = template.spec;
  const document = source.documents.find(
    (each) =>
      isPriorityClass(each) &&
      (priorityClassName ? each.name === priorityClassName : each.root.at('globalDefault').value === true),
  );
  return document
    ? { ...template, priorityClass: source.parse(priorityClass, document.root, document) }
    : template;
}

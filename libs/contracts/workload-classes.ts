// The Namespaces and RuntimeClasses that are given beside a workload. They will be applied together with it.
import { z } from 'zod';
import { NAMESPACE } from '#domain/kubernetes/class-fields.js';
import type { Namespace, RuntimeClass } from '#domain/kubernetes/class-objects.js';
import { CLASS_SECTIONS } from '#domain/snapshot/class-sections.js';
import type { ManifestDocument } from '#domain/workload/manifest/documents.js';
import { isNamespace, isRuntimeClass } from '#domain/workload/manifest/picked-documents.js';
import type { WorkloadTemplate } from '#domain/workload/pod-template.js';
import { objectName, objectSchema } from './kubernetes.js';
import { boundedRecord, labelKey, labelValue, maybe, quantity } from './scalars.js';
import type { TemplateSource } from './template-source.js';
import { isPriorityClass } from './workload-priority.js';
import { toleration } from './workload-template.js';

const namespaceSchema = objectSchema(NAMESPACE, {}) as unknown as z.ZodType<Namespace>;

/** Within a template's limits, since all of it goes into the pods. */
const runtimeClassSchema: z.ZodType<RuntimeClass> = z.object({
  metadata: z.object({ name: objectName }),
  overhead: maybe(z.strictObject({ podFixed: maybe(boundedRecord(labelKey, quantity, 64)) })),
  scheduling: maybe(
    z.strictObject({
      nodeSelector: maybe(boundedRecord(labelKey, labelValue, 64)),
      tolerations: maybe(z.array(toleration).max(100)),
    }),
  ),
});

/** Every Namespace is kept, since a request may put the workload in another one than its manifest does. */
export function withNamespacesAndRuntimeClass(
  template: WorkloadTemplate,
  { documents, parse }: TemplateSource,
): WorkloadTemplate {
  const namespaces = documents.filter(isNamespace).flatMap((document) => {
    const namespace = parse(namespaceSchema, document.root, document);
    return namespace ? [{ metadata: CLASS_SECTIONS.namespaces.trim(namespace).metadata }] : [];
  });
  const { runtimeClassName } = template.spec;
  const named =
    runtimeClassName && documents.findLast((each) => isRuntimeClass(each) && each.name === runtimeClassName);
  return {
    ...template,
    ...(namespaces.length > 0 && { namespaces }),
    ...(named && { runtimeClass: parse(runtimeClassSchema, named.root, named) }),
  };
}

/** A warning for each RuntimeClass and PriorityClass that none of the templates has. */
export function unusedClasses(
  documents: readonly ManifestDocument[],
  templates: readonly WorkloadTemplate[],
): string[] {
  const isUsed = (document: ManifestDocument): boolean =>
    templates.some(
      ({ runtimeClass, priorityClass }) =>
        (isRuntimeClass(document) ? runtimeClass : priorityClass)?.metadata.name === document.name,
    );
  return documents
    .filter((document) => (isRuntimeClass(document) || isPriorityClass(document)) && !isUsed(document))
    .map(({ title }) => `${title} is not used: no pod has that class`);
}

// Validates one pod set that a reader has found, and completes it from what stands around it.
import { z } from 'zod';
import { InvalidInput } from '#domain/invalid-input.js';
import { controllerAdditions } from '#domain/workload/manifest/controller-additions.js';
import type { ManifestDocument } from '#domain/workload/manifest/documents.js';
import { type Field, type Path, sizeOf } from '#domain/workload/manifest/field.js';
import { PodDraft } from '#domain/workload/manifest/pod-draft.js';
import { type FoundPodSet, sentencesOf } from '#domain/workload/manifest/reader.js';
import { marksOf, signsIn } from '#domain/workload/manifest/signs.js';
import type { FoundWorkload } from '#domain/workload/manifest/survey.js';
import {
  kueueRequestOf,
  REQUIRED_TOPOLOGY,
  type TopologyRequest,
} from '#domain/workload/manifest/topology-requests.js';
import type { FieldFault } from '#domain/workload/manifest/unknown-fields.js';
import type { WorkloadTemplate } from '#domain/workload/pod-template.js';
import { MAX_FIELD_ERRORS, messageOf } from './problem.js';
import { maybe, text } from './scalars.js';
import type { TemplateSource } from './template-source.js';
import { withNamespacesAndRuntimeClass } from './workload-classes.js';
import { withDeviceClaims } from './workload-devices.js';
import { withPriorityClass } from './workload-priority.js';
import { namespaceName, templateLabels, templateSpec } from './workload-template.js';
import { withVolumeClaims } from './workload-volumes.js';

/** Many pod sets can share one template, so the size of a request does not bound the work. */
const MAX_VALUES = 300_000;

/** Each adds to a template what it uses of the objects beside the workload. */
const FROM_BESIDE = [withNamespacesAndRuntimeClass, withPriorityClass, withVolumeClaims, withDeviceClaims];

const namespace = maybe(z.union([z.literal(''), namespaceName], 'not a namespace name'));
const ownerSchema = z.object({
  kind: maybe(text),
  metadata: maybe(z.object({ name: maybe(text), namespace })),
});
const templateSchema = z.compile(
  z.object(
    { metadata: maybe(z.object({ namespace, labels: maybe(templateLabels) })), spec: templateSpec },
    'expected a pod template',
  ),
);

export class InvalidFields extends Error {
  constructor(readonly faults: FieldFault[]) {
    super(faults[0]!.message);
  }
}

export interface ReadPodSet {
  template: WorkloadTemplate;
  topology: TopologyRequest[];
}

/** The innermost of the workload's objects that holds the field. */
export function holderOf(
  { document, parts = [], embedded = [] }: FoundWorkload,
  field: Field,
): ManifestDocument {
  return [...embedded, ...parts].find(({ root }) => field.isWithin(root)) ?? document;
}

/** Reads the pod sets of one input. Its methods throw InvalidFields or InvalidInput. */
export class PodSetReader {
  readonly warnings: string[] = [];
  private values = 0;

  constructor(
    private readonly documents: readonly ManifestDocument[],
    private readonly podSetCount: number,
  ) {}

  read(workload: FoundWorkload, podSet: FoundPodSet): ReadPodSet {
    const draft = new PodDraft(podSet.template);
    podSet.complete?.(draft);
    const written = draft.at();
    this.charge(written);
    const pod = parsed(templateSchema, written.value, (path) => {
      const field = draft.originOf(path);
      return [field, holderOf(workload, field)];
    });

    const { document, embedded = [] } = workload;
    const owner = podSet.owner ?? document;
    const objects = [...new Set([owner, document, holderOf(workload, podSet.template)])];
    const manifests = objects.map((each) => parseField(ownerSchema, each.root, each));
    const marks = [
      ...(podSet.marks ?? []),
      ...[owner.root, owner.root.at('spec', 'jobTemplate'), document.root].flatMap(marksOf),
    ];
    const kueue = kueueRequestOf(podSet, written);
    const defaulted = (name: 'schedulerName' | 'priorityClassName'): string | undefined =>
      pod.spec[name] || podSet.defaults?.[name]?.slice(0, 1024);
    const bare: WorkloadTemplate = {
      kind: manifests[0]!.kind,
      name: manifests[0]!.metadata?.name,
      namespace: [...manifests, pod].map((each) => each.metadata?.namespace).find(Boolean),
      labels: pod.metadata?.labels,
      spec: {
        ...pod.spec,
        schedulerName: defaulted('schedulerName'),
        priorityClassName: defaulted('priorityClassName'),
      },
      notEvaluated: sentencesOf([
        ...(workload.notEvaluated ?? []),
        ...(podSet.notEvaluated ?? []),
        ...controllerAdditions(podSet, pod.spec),
        ...signsIn(written, marks, kueue && REQUIRED_TOPOLOGY),
      ]),
    };
    const source: TemplateSource = {
      document: owner,
      documents: embedded.length > 0 ? [...this.documents, ...embedded] : this.documents,
      parse: (schema, field, holder) => {
        this.charge(field);
        return parseField(schema, field, holder);
      },
      warn: (warning) => void this.warnings.push(warning),
    };
    return {
      template: FROM_BESIDE.reduce((template, complete) => complete(template, source), bare),
      topology: [podSet.topology, kueue].filter((request) => request !== undefined),
    };
  }

  private charge(field: Field): void {
    if (this.podSetCount === 1) return;
    this.values += sizeOf(field, MAX_VALUES);
    if (this.values > MAX_VALUES)
      throw new InvalidInput(
        `the pod templates hold more than ${MAX_VALUES} values in all, with the objects that they use`,
      );
  }
}

function parseField<T>(schema: z.ZodType<T>, field: Field, document: ManifestDocument): T {
  return parsed(schema, field.value, (path) => [field.at(...path), document]);
}

/** `locate` finds where a part of the value was written. */
function parsed<T>(
  schema: z.ZodType<T>,
  value: unknown,
  locate: (path: Path) => [Field, ManifestDocument],
): T {
  const result = schema.safeParse(value);
  if (result.success) return result.data;
  throw new InvalidFields(
    result.error.issues.slice(0, MAX_FIELD_ERRORS).map((issue) => {
      const [field, { kind, title }] = locate(issue.path as Path);
      return { field, message: messageOf(issue) + (kind ? ` (in ${title})` : '') };
    }),
  );
}

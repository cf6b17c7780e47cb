import { z } from 'zod';
import { InvalidInput } from '#domain/invalid-input.js';
import { type Choice, chooseWorkload } from '#domain/workload/manifest/choose.js';
import { documentsOf, type ManifestDocument } from '#domain/workload/manifest/documents.js';
import type { Field } from '#domain/workload/manifest/field.js';
import type { FoundPodSet } from '#domain/workload/manifest/reader.js';
import { signsIn } from '#domain/workload/manifest/signs.js';
import { type FoundWorkload, surveyOf } from '#domain/workload/manifest/survey.js';
import { typingErrorsIn } from '#domain/workload/manifest/typing-errors.js';
import { requestsNothing } from '#domain/workload/pod-resources.js';
import type { WorkloadTemplate } from '#domain/workload/pod-template.js';
import { DEFAULT_POD_SET_NAME } from '#domain/workload/pod-set.js';
import { boundedWarnings, type WrittenWorkload } from '#domain/workload/written-workload.js';
import { MAX_FIELD_ERRORS, messageOf } from './problem.js';
import { maybe, parsedBy, text } from './scalars.js';
import type { TemplateSource } from './template-source.js';
import { withDeviceClaims } from './workload-devices.js';
import { namespaceName, templateLabels, templateSpec } from './workload-template.js';
import { withVolumeClaims } from './workload-volumes.js';

const MAX_DOCUMENTS = 1000;

const namespace = maybe(z.union([z.literal(''), namespaceName], 'not a namespace name'));
const owner = z.object({ kind: maybe(text), metadata: maybe(z.object({ name: maybe(text), namespace })) });
const template = z.compile(
  z.object(
    { metadata: maybe(z.object({ namespace, labels: maybe(templateLabels) })), spec: templateSpec },
    'expected a pod template',
  ),
);

/** The one workload in a manifest, a List or an array of manifests. Its fields are not validated yet. */
export function findWorkload(input: unknown): Choice {
  return chooseWorkload(surveyOf(documentsOf(input, MAX_DOCUMENTS)));
}

function onlyPodSet({ document: { title }, podSets }: FoundWorkload): FoundPodSet {
  const [podSet, ...others] = podSets;
  if (!podSet) throw new InvalidInput(`no pod template in ${title}`);
  if (others.length === 0) return podSet;
  throw new InvalidInput(`${title} has ${podSets.length} pod sets, and only one can be counted`);
}

/** Validates a value of the document. What is wrong with it becomes issues that name the document. */
function parseField<T>(
  schema: z.ZodType<T>,
  field: Field,
  { kind, title }: ManifestDocument,
  context: z.RefinementCtx,
): T | undefined {
  const { data, error } = schema.safeParse(field.value);
  for (const issue of error?.issues.slice(0, MAX_FIELD_ERRORS) ?? []) {
    const message = messageOf(issue) + (kind ? ` (in ${title})` : '');
    context.addIssue({ code: 'custom', message, path: [...field.path(), ...issue.path] });
  }
  return data;
}

function readTemplate(
  { document, parts = [], notEvaluated = [] }: FoundWorkload,
  podSet: FoundPodSet,
  context: z.RefinementCtx,
): WorkloadTemplate | undefined {
  const { root } = document;
  const holder = parts[0] ?? document;
  const pod = parseField(template, podSet.template, holder, context);
  const manifest = pod && parseField(owner, root, document, context);
  if (!pod || !manifest) return undefined;

  const part = parts[0] && parseField(owner, holder.root, holder, context);
  const defaulted = (name: 'schedulerName' | 'priorityClassName'): string | undefined =>
    pod.spec[name] || podSet.defaults?.[name]?.slice(0, 1024);
  return {
    kind: manifest.kind,
    name: manifest.metadata?.name,
    namespace: [manifest, part, pod].map((each) => each?.metadata?.namespace).find(Boolean),
    labels: pod.metadata?.labels,
    spec: {
      ...pod.spec,
      schedulerName: defaulted('schedulerName'),
      priorityClassName: defaulted('priorityClassName'),
    },
    notEvaluated: [...notEvaluated, ...signsIn(root, podSet.template)],
  };
}

function readWorkload(input: unknown, context: z.RefinementCtx): WrittenWorkload {
  const { workload, warnings: leftOut } = findWorkload(input);
  const { document, parts = [], cohesion } = workload;
  const reports = [document, ...parts].map(typingErrorsIn);
  const faults = reports.flatMap((report) => report.faults);
  for (const { field, message } of faults) context.addIssue({ code: 'custom', message, path: field.path() });
  if (faults.length > 0) return z.NEVER;

  const podSet = onlyPodSet(workload);
  const bare = readTemplate(workload, podSet, context);
  if (!bare) return z.NEVER;
  const unused: string[] = [];
  const origin: TemplateSource = {
    document,
    documents: documentsOf(input, MAX_DOCUMENTS),
    parse: (schema, field, holder) => parseField(schema, field, holder, context),
    warn: (warning) => void unused.push(warning),
  };
  const written = withDeviceClaims(withVolumeClaims(bare, origin), origin);

  const { pods, source, unreadable } = podSet.count;
  const title = document.kind ? document.title : 'the workload';
  const name = (podSet.name ?? document.name ?? DEFAULT_POD_SET_NAME).slice(0, 253);
  const warnings = [
    ...(requestsNothing(written.spec) && !written.spec.resourceClaims?.length
      ? [`${title} requests no resources, so only pod slots and a LimitRange's defaults limit it`]
      : []),
    ...(unreadable ? [`${document.titleOf(unreadable)} is not a count, so 1 is assumed`] : []),
    ...(workload.warnings ?? []),
    ...leftOut,
    ...unused,
    ...reports.flatMap((report) => report.warnings),
  ];
  return {
    title,
    podSets: [{ name, count: pods, template: written }],
    countSource: source,
    cohesion,
    warnings: boundedWarnings(warnings),
  };
}

/** Its templates are plain JSON, which `prepareWorkload` takes. */
export const workloadSchema = z
  .union([z.record(z.string(), z.unknown()), z.array(z.unknown())], 'expected a pod template or a manifest')
  .transform(parsedBy(readWorkload))
  .describe(
    'A pod template ({metadata?, spec}), {podSets: [{name, count, template}]} with one pod set, or a manifest ' +
      'that holds one template, such as a Deployment or a Job. A List or an array may hold other documents too; ' +
      '`warnings` names those that could change the answer.',
  );

export const countedWorkloadSchema = z.object({
  podSets: z.array(
    z.object({
      name: z.string(),
      count: z.int().describe('The pods that the manifest runs at once.'),
      requests: z.record(z.string(), z.string()).describe("Of one pod, without a LimitRange's defaults."),
    }),
  ),
});

export type CountedWorkload = z.infer<typeof countedWorkloadSchema>;

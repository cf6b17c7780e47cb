import { z } from 'zod';
import type { WorkloadTemplate } from '#domain/workload/pod-template.js';
import { InvalidInput } from '#domain/invalid-input.js';
import { maybe, parsedBy, text } from './scalars.js';
import { namespaceName, templateLabels, templateSpec } from './workload-template.js';

const MAX_DOCUMENTS = 1000;

/** Where manifests keep their pod template: a Pod or a bare template, most controllers, a CronJob, a PodTemplate. */
const TEMPLATE_PATHS = [[], ['spec', 'template'], ['spec', 'jobTemplate', 'spec', 'template'], ['template']];

/** Kinds that must hold a template, so that a broken one is reported at its field rather than passed over. */
const KIND_PATHS = new Map<unknown, string[]>([
  ['Pod', []],
  ['CronJob', TEMPLATE_PATHS[2]!],
  ...['Deployment', 'StatefulSet', 'ReplicaSet', 'DaemonSet', 'Job'].map((kind): [string, string[]] => [
    kind,
    TEMPLATE_PATHS[1]!,
  ]),
]);

type Path = (string | number)[];

function at(value: unknown, path: Path): unknown {
  return path.reduce((inner, step) => (inner as Record<string, unknown> | null | undefined)?.[step], value);
}

function titleOf(document: unknown): string {
  const words = [at(document, ['kind']), at(document, ['metadata', 'name'])].filter(
    (word) => typeof word === 'string',
  );
  return words.join(' ').slice(0, 320) || 'a document with no kind';
}

function listed(documents: unknown[]): string {
  return documents.slice(0, 10).map(titleOf).join(', ') + (documents.length > 10 ? ', ...' : '');
}

/** The one document that holds a pod template, of a manifest, a List or an array of manifests. */
export function findWorkload(input: unknown): { document: unknown; documentPath: Path; templatePath: Path } {
  const members = (value: unknown, path: Path): Path[] =>
    Array.isArray(value) ? value.map((_member, index) => [...path, index]) : [];
  const paths = (Array.isArray(input) ? members(input, []) : [[]]).flatMap((path) => {
    const items = at(input, [...path, 'items']);
    return Array.isArray(items) ? members(items, [...path, 'items']) : [path];
  });
  if (paths.length > MAX_DOCUMENTS) throw new InvalidInput(`at most ${MAX_DOCUMENTS} documents`);

  const found = paths.flatMap((documentPath) => {
    const document = at(input, documentPath);
    const holds = (path: string[]): boolean => at(document, [...path, 'spec', 'containers']) !== undefined;
    const kind = at(document, ['kind']);
    // Some custom kinds, such as Prometheus, list extra containers in a spec that is no pod's.
    const templatePath = KIND_PATHS.get(kind) ?? TEMPLATE_PATHS.slice(kind ? 1 : 0).find(holds);
    return templatePath ? [{ document, documentPath, templatePath }] : [];
  });
  if (found.length > 1) {
    const titles = listed(found.map(({ document }) => document));
    throw new InvalidInput(`${found.length} pod templates (${titles}): give one workload at a time`);
  }
  if (found[0]) return found[0];
  throw new InvalidInput(
    `no pod template in ${listed(paths.map((path) => at(input, path))) || 'an empty manifest'}: expected ` +
      '{spec: {containers}}, or a Pod, Deployment, StatefulSet, ReplicaSet, Job or CronJob',
  );
}

const namespace = maybe(z.union([z.literal(''), namespaceName], 'not a namespace name'));
const owner = z.object({ kind: maybe(text), metadata: maybe(z.object({ name: maybe(text), namespace })) });
const claimTemplates = maybe(z.array(owner).max(100));
const template = z.compile(
  z.object(
    { metadata: maybe(z.object({ namespace, labels: maybe(templateLabels) })), spec: templateSpec },
    'expected a pod template',
  ),
);

function readWorkload(input: unknown, context: z.RefinementCtx): WorkloadTemplate {
  const found = parsedBy(findWorkload)(input, context);
  if (context.issues.length > 0) return z.NEVER;
  const read = <T>(schema: z.ZodType<T>, inner: Path): T | undefined => {
    const path = [...found.documentPath, ...inner];
    const { data, error } = schema.safeParse(at(input, path));
    for (const issue of error?.issues ?? []) context.addIssue({ ...issue, path: [...path, ...issue.path] });
    return data;
  };
  const pod = read(template, found.templatePath);
  const manifest = pod && read(owner, []);
  if (!pod || !manifest) return z.NEVER;

  const claims = (read(claimTemplates, ['spec', 'volumeClaimTemplates']) ?? []).map(({ metadata }) => ({
    name: metadata?.name ?? '',
    sources: ['volumeClaimTemplates'],
  }));
  return {
    kind: manifest.kind,
    name: manifest.metadata?.name,
    namespace: manifest.metadata?.namespace || pod.metadata?.namespace || undefined,
    labels: pod.metadata?.labels,
    spec: { ...pod.spec, volumes: [...(pod.spec.volumes ?? []), ...claims] },
  };
}

/** Its output is plain JSON, which `prepareWorkload` takes. */
export const workloadSchema = z
  .union([z.record(z.string(), z.unknown()), z.array(z.unknown())], 'expected a pod template or a manifest')
  .transform(readWorkload)
  .describe(
    'A pod template ({metadata?, spec}) or a manifest that holds one: Pod, Deployment, StatefulSet, ' +
      'ReplicaSet, Job, CronJob. In a List or an array, documents without a pod template are passed over.',
  );

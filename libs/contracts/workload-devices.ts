// A pod's DRA claims, and the ResourceClaims and templates beside it, checked as an API server would check them.
import { z } from 'zod';
import { quoted } from '#domain/invalid-input.js';
import type { ClaimSpec } from '#domain/kubernetes/device-objects.js';
import type { PodResourceClaim } from '#domain/workload/device-claims.js';
import type { ManifestDocument } from '#domain/workload/manifest/documents.js';
import { nearestName } from '#domain/workload/manifest/spelling.js';
import type { WorkloadTemplate } from '#domain/workload/pod-template.js';
import { atMost, boundedRecord, flag, integer, maybe, quantity, text } from './scalars.js';
import type { TemplateSource } from './template-source.js';

const GROUP = 'resource.k8s.io';
/** These have the fields of `exactly` on the request itself. */
const OLD_VERSION = /\/v1(alpha3|beta1)$/;
const MAX_EXPRESSION_LENGTH = 10 * 1024;
/** Claims can share a template, so the pod that results could be a hundred times as large as the request. */
const MAX_GIVEN_BYTES = 256 * 1024;

const listOf = <T>(item: z.ZodType<T>, limit = 32): z.ZodOptional<z.ZodType<T[] | undefined>> =>
  maybe(atMost(limit, z.array(item)));

export const podResourceClaims = listOf(
  z.strictObject({ name: text, resourceClaimName: maybe(text), resourceClaimTemplateName: maybe(text) }),
  100,
);

/** Is told of each unknown field that is no misspelling, and so may be from a newer Kubernetes. */
let onUnknownField: (name: string) => void;

/** `unused` are fields that have no bearing on scheduling, and `misplaced` those that belong a level further in. */
function fields<Shape extends z.ZodRawShape>(
  shape: Shape,
  { unused = [], misplaced = [] }: { unused?: string[]; misplaced?: string[] } = {},
): z.ZodType<z.output<z.ZodObject<Shape>>> {
  return z.preprocess((value, context) => {
    for (const name of typeof value === 'object' ? Object.keys(value ?? {}).slice(0, 32) : []) {
      if (Object.hasOwn(shape, name) || unused.includes(name)) continue;
      const meant = nearestName(name, Object.keys(shape));
      const fault = misplaced.includes(name)
        ? 'belongs further in'
        : meant && `unknown field: did you mean ${meant}?`;
      if (fault) context.addIssue({ code: 'custom', message: fault, path: [name] });
      else onUnknownField(name);
    }
    return value;
  }, z.object(shape));
}

const selector = fields(
  { cel: fields({ expression: z.string().min(1).max(MAX_EXPRESSION_LENGTH) }) },
  { misplaced: ['expression'] },
);

const exactFields = {
  deviceClassName: text,
  selectors: listOf(selector),
  allocationMode: maybe(z.enum(['', 'ExactCount', 'All'], 'expected ExactCount or All')),
  count: maybe(integer.pipe(z.number().min(0))),
  adminAccess: maybe(flag),
  tolerations: listOf(z.object({ key: maybe(text) }), 16),
  capacity: maybe(z.object({ requests: maybe(boundedRecord(z.string().max(317), quantity, 32)) })),
};

function countChecked<Request extends { allocationMode?: string; count?: number }>(
  schema: z.ZodType<Request>,
): z.ZodType<Request> {
  return schema.refine(({ allocationMode, count }) => allocationMode !== 'All' || !count, {
    path: ['count'],
    message: 'must not be set with allocationMode All',
  });
}

const firstAvailable = listOf(countChecked(fields({ name: text, ...exactFields })), 8);

const request = fields(
  { name: text, exactly: maybe(countChecked(fields(exactFields))), firstAvailable },
  { misplaced: Object.keys(exactFields) },
).refine(
  ({ exactly, firstAvailable }) => !exactly !== !firstAvailable?.length,
  'needs either exactly or firstAvailable',
);

const oldRequest = fields({ ...exactFields, name: text, deviceClassName: maybe(text), firstAvailable })
  .refine(
    ({ deviceClassName, firstAvailable }) => !deviceClassName !== !firstAvailable?.length,
    'needs either deviceClassName or firstAvailable',
  )
  .transform(({ name, firstAvailable, ...exactly }) =>
    exactly.deviceClassName ? { name, exactly } : { name, firstAvailable },
  );

const qualifiedName = maybe(text.pipe(z.string().regex(/^[^/]+\/[^/]+$/, 'expected DOMAIN/NAME')));
const constraints = listOf(
  fields({ requests: listOf(text), matchAttribute: qualifiedName, distinctAttribute: qualifiedName }),
);

const [claimSpec, oldClaimSpec] = [request, oldRequest].map((each): z.ZodType<ClaimSpec> => {
  const devices = fields({ requests: listOf<Request>(each), constraints }, { unused: ['config'] });
  return fields({ devices: maybe(devices) }, { misplaced: ['requests', 'constraints'] }).superRefine(
    checkNames,
  );
});

type Request = NonNullable<NonNullable<ClaimSpec['devices']>['requests']>[number];

function checkNames({ devices }: ClaimSpec, context: z.RefinementCtx): void {
  const names = (devices?.requests ?? []).flatMap(({ name, firstAvailable = [] }) => [
    name,
    ...firstAvailable.map((each) => `${name}/${each.name}`),
  ]);
  const fail = (field: string, message: string): void =>
    context.addIssue({ code: 'custom', path: ['devices', field], message });
  const repeated = names.find((name, index) => names.indexOf(name) < index);
  if (repeated !== undefined) fail('requests', `two are named ${quoted(repeated)}`);
  const unknown = devices?.constraints
    ?.flatMap(({ requests = [] }) => requests)
    .find((name) => !names.includes(name));
  if (unknown !== undefined) fail('constraints', `no request is named ${quoted(unknown)}`);
}

/** Adds to the pod's claims the ResourceClaims and templates that they name, where the input has those. */
export function withDeviceClaims(template: WorkloadTemplate, source: TemplateSource): WorkloadTemplate {
  const { resourceClaims = [] } = template.spec;
  if (resourceClaims.length === 0) return template;
  const specs = new Map<ManifestDocument, ClaimSpec | undefined>();
  let bytes = 0;
  const completed = resourceClaims.map((claim): PodResourceClaim => {
    const document = documentFor(claim, template.namespace, source);
    if (!document || bytes > MAX_GIVEN_BYTES) return claim;
    if (!specs.has(document)) specs.set(document, specIn(document, source));
    bytes += JSON.stringify(specs.get(document) ?? {}).length;
    if (bytes > MAX_GIVEN_BYTES)
      source.parse(
        z.never(`a pod's claims have at most ${MAX_GIVEN_BYTES} bytes in all`),
        document.root,
        document,
      );
    return { ...claim, given: specs.get(document) };
  });
  return { ...template, spec: { ...template.spec, resourceClaims: completed } };
}

function documentFor(
  { resourceClaimName, resourceClaimTemplateName }: PodResourceClaim,
  namespace: string | undefined,
  { documents, warn }: TemplateSource,
): ManifestDocument | undefined {
  const [kind, name] = resourceClaimName
    ? ['ResourceClaim', resourceClaimName]
    : ['ResourceClaimTemplate', resourceClaimTemplateName];
  const named = documents.filter(
    (each) => each.kind === kind && name && each.name === name && [GROUP, ''].includes(each.group),
  );
  const found = named.findLast((each) => !each.namespace || !namespace || each.namespace === namespace);
  if (named[0] && !found) warn(`${named[0].title} is not used: it is not in namespace ${namespace}`);
  return found;
}

function specIn(document: ManifestDocument, { parse, warn }: TemplateSource): ClaimSpec | undefined {
  const { root, kind, title } = document;
  const unknown = new Set<string>();
  onUnknownField = (name) => void unknown.add(name);
  const schema = OLD_VERSION.test(root.at('apiVersion').text ?? '') ? oldClaimSpec! : claimSpec!;
  const spec = parse(schema, kind === 'ResourceClaim' ? root.at('spec') : root.at('spec', 'spec'), document);
  for (const name of unknown) warn(`${title}: the field ${quoted(name)} is not known, and is not used`);
  return spec;
}

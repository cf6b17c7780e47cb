// A pod template as its author wrote it. What fit depends on is checked as an API server would check it.
import { z } from 'zod';
import type { TemplateSpec } from '#domain/workload/pod-template.js';
import { MAX_CONTAINERS } from '#domain/workload/manifest/shapes.js';
import { quoted } from '#domain/invalid-input.js';
import { boundedRecord, flag, integer, labelKey, labelValue, maybe, quantity, text } from './scalars.js';
import { podResourceClaims } from './workload-devices.js';
import { nodeSelectorTerm, strictLabelSelector } from './workload-selectors.js';
import { podVolumes } from './workload-volumes.js';

const MAX_NODE_TERMS = 64;
const MAX_NODE_REQUIREMENTS = 256;
const MAX_POD_TERMS = 16;

export const namespaceName = text.pipe(
  z.string().regex(/^[a-z0-9](?:[-a-z0-9]{0,61}[a-z0-9])?$/, 'not a namespace name'),
);

/** Go writes an empty string for a field that is not set. */
function oneOf<const Value extends string>(
  ...values: Value[]
): z.ZodOptional<z.ZodType<Value | '' | undefined>> {
  return maybe(
    z.enum(['', ...values], {
      error: ({ input }) => `${quoted(input)} is not one of ${values.join(', ')}`,
    }),
  );
}

const amounts = maybe(boundedRecord(labelKey, quantity, 64));
// Strict, since a misspelt `requests` would pass for a pod that asks for nothing.
const resources = z
  .strictObject({ requests: amounts, limits: amounts, claims: z.unknown().optional() })
  .transform(({ requests, limits }) => ({ requests, limits }));
const port = maybe(integer.pipe(z.number().min(0).max(65_535)));

const container = z.object({
  name: maybe(text),
  restartPolicy: maybe(text),
  resources: maybe(resources),
  ports: maybe(
    z
      .array(
        z.object({
          containerPort: port,
          hostPort: port,
          hostIP: maybe(text),
          protocol: oneOf('TCP', 'UDP', 'SCTP'),
        }),
      )
      .max(256),
  ),
});

export const toleration = z
  .object({
    key: maybe(text),
    operator: oneOf('Equal', 'Exists'),
    value: maybe(text),
    effect: oneOf('NoSchedule', 'PreferNoSchedule', 'NoExecute'),
  })
  .refine(({ key, operator }) => key || operator === 'Exists', {
    path: ['operator'],
    message: 'must be Exists when there is no key',
  });

const labelKeys = maybe(z.array(labelKey).max(32));
const selecting = {
  topologyKey: labelKey,
  labelSelector: maybe(strictLabelSelector),
  matchLabelKeys: labelKeys,
};

const podTerm = z.object({
  ...selecting,
  mismatchLabelKeys: labelKeys,
  namespaces: maybe(z.array(namespaceName).max(256)),
  namespaceSelector: maybe(strictLabelSelector),
});

const podAffinity = z.strictObject({
  requiredDuringSchedulingIgnoredDuringExecution: maybe(z.array(podTerm).max(MAX_POD_TERMS)),
  preferredDuringSchedulingIgnoredDuringExecution: maybe(
    z.array(z.object({ podAffinityTerm: podTerm })).max(100),
  ),
});

const nodeSelectorTerms = z
  .array(nodeSelectorTerm)
  .max(MAX_NODE_TERMS)
  .refine(
    (terms) =>
      terms.flatMap(({ matchExpressions = [], matchFields = [] }) => [...matchExpressions, ...matchFields])
        .length <= MAX_NODE_REQUIREMENTS,
    `at most ${MAX_NODE_REQUIREMENTS} requirements in all`,
  );

const nodeAffinity = z
  .strictObject({
    requiredDuringSchedulingIgnoredDuringExecution: maybe(
      z.strictObject({ nodeSelectorTerms: maybe(nodeSelectorTerms) }),
    ),
    preferredDuringSchedulingIgnoredDuringExecution: z.unknown().optional(),
  })
  .transform(({ preferredDuringSchedulingIgnoredDuringExecution, ...required }) => required);

const positive = integer.pipe(z.number().min(1));

const spreadConstraint = z.object({
  ...selecting,
  maxSkew: positive,
  whenUnsatisfiable: oneOf('DoNotSchedule', 'ScheduleAnyway'),
  minDomains: maybe(positive),
  nodeAffinityPolicy: oneOf('Honor', 'Ignore'),
  nodeTaintsPolicy: oneOf('Honor', 'Ignore'),
});

export const preemptionPolicy = oneOf('PreemptLowerPriority', 'Never');

export const templateLabels = boundedRecord(labelKey, labelValue, 256);

export const templateSpec = z.object({
  containers: z.array(container).min(1, 'a pod needs a container').max(MAX_CONTAINERS),
  initContainers: maybe(z.array(container).max(MAX_CONTAINERS)),
  resources: maybe(resources),
  overhead: amounts,
  nodeName: maybe(text),
  nodeSelector: maybe(boundedRecord(labelKey, labelValue, 64)),
  affinity: maybe(
    z.strictObject({
      nodeAffinity: maybe(nodeAffinity),
      podAffinity: maybe(podAffinity),
      podAntiAffinity: maybe(podAffinity),
    }),
  ),
  tolerations: maybe(z.array(toleration).max(100)),
  topologySpreadConstraints: maybe(z.array(spreadConstraint).max(MAX_POD_TERMS)),
  hostNetwork: maybe(flag),
  activeDeadlineSeconds: maybe(integer),
  priority: maybe(integer),
  preemptionPolicy,
  priorityClassName: maybe(text),
  runtimeClassName: maybe(text),
  schedulerName: maybe(text),
  schedulingGates: maybe(z.array(z.object({ name: text })).max(100)),
  resourceClaims: podResourceClaims,
  volumes: podVolumes,
}) satisfies z.ZodType<TemplateSpec>;

// Objects as an API server returns them. Fields that are not named here are dropped unchecked.
import { z } from 'zod';
import type * as k8s from '#domain/kubernetes/objects.js';
import { boundedRecord, flag, integer, maybe, quantity, STOP, text } from './scalars.js';

const key = z.string().max(317);

export const objectName = text.pipe(z.string().min(1, STOP).max(253));
export const resourceList = boundedRecord(key, quantity, 1024);
export const labels = boundedRecord(
  key,
  text.nullable().transform((value) => value ?? ''),
  4096,
);

const requirement = z.object({
  key: text,
  operator: z.enum(['In', 'NotIn', 'Exists', 'DoesNotExist']),
  values: maybe(z.array(text)),
});

export const labelSelector = z.object({
  matchLabels: maybe(labels),
  matchExpressions: maybe(z.array(requirement)),
}) satisfies z.ZodType<k8s.LabelSelector>;

const conditionStatus = z.union([z.string(), z.boolean().transform((value) => (value ? 'True' : 'False'))]);

export const node = z.object({
  kind: maybe(z.literal('Node')),
  metadata: z.object({ name: objectName, labels: maybe(labels) }),
  spec: maybe(
    z.object({
      unschedulable: maybe(flag),
      taints: maybe(z.array(z.object({ key: text, value: maybe(text), effect: text }))),
    }),
  ),
  status: maybe(
    z.object({
      capacity: maybe(resourceList),
      allocatable: maybe(resourceList),
      conditions: maybe(z.array(z.object({ type: maybe(text), status: maybe(conditionStatus) }))),
    }),
  ),
}) satisfies z.ZodType<k8s.Node>;

const requests = z.object({ requests: maybe(resourceList) });

const container = z.object({
  name: maybe(text),
  restartPolicy: maybe(text),
  resources: maybe(requests),
  ports: maybe(z.array(z.object({ hostPort: maybe(integer), hostIP: maybe(text), protocol: maybe(text) }))),
});

const containerStatus = z.object({
  name: maybe(text),
  resources: maybe(requests),
  allocatedResources: maybe(resourceList),
});

const podAffinityTerm = z.object({
  topologyKey: text,
  labelSelector: maybe(labelSelector),
  namespaces: maybe(z.array(text)),
  namespaceSelector: maybe(labelSelector),
});

const podAntiAffinity = z.object({
  requiredDuringSchedulingIgnoredDuringExecution: maybe(z.array(podAffinityTerm)),
});

export const pod = z.object({
  kind: maybe(z.literal('Pod')),
  metadata: maybe(
    z.object({ namespace: maybe(text), labels: maybe(labels), deletionTimestamp: maybe(text) }),
  ),
  // Required, since a pod without one would pass for a pod that asks for nothing.
  spec: z.object({
    nodeName: maybe(text),
    containers: maybe(z.array(container)),
    initContainers: maybe(z.array(container)),
    resources: maybe(requests),
    overhead: maybe(resourceList),
    affinity: maybe(z.object({ podAntiAffinity: maybe(podAntiAffinity) })),
  }),
  status: maybe(
    z.object({
      phase: maybe(text),
      conditions: maybe(z.array(z.object({ type: maybe(text), reason: maybe(text) }))),
      containerStatuses: maybe(z.array(containerStatus)),
      initContainerStatuses: maybe(z.array(containerStatus)),
    }),
  ),
}) satisfies z.ZodType<k8s.Pod>;

const namespaced = z.object({ name: objectName, namespace: maybe(text) });
const scopeRequirement = z.object({ scopeName: text, operator: text, values: maybe(z.array(text)) });

export const resourceQuota = z.object({
  metadata: namespaced,
  spec: maybe(
    z.object({
      hard: maybe(resourceList),
      scopes: maybe(z.array(text)),
      scopeSelector: maybe(z.object({ matchExpressions: maybe(z.array(scopeRequirement)) })),
    }),
  ),
  status: maybe(z.object({ hard: maybe(resourceList), used: maybe(resourceList) })),
}) satisfies z.ZodType<k8s.ResourceQuota>;

const limitRangeItem = z.object({
  type: text,
  default: maybe(resourceList),
  defaultRequest: maybe(resourceList),
  min: maybe(resourceList),
  max: maybe(resourceList),
  maxLimitRequestRatio: maybe(resourceList),
});

export const limitRange = z.object({
  metadata: namespaced,
  spec: maybe(z.object({ limits: maybe(z.array(limitRangeItem)) })),
}) satisfies z.ZodType<k8s.LimitRange>;

const hyperNodeSelector = z.object({
  exactMatch: maybe(z.object({ name: text })),
  regexMatch: maybe(z.object({ pattern: z.string() })),
  labelMatch: maybe(labelSelector),
});

export const hyperNode = z.object({
  metadata: z.object({ name: objectName }),
  spec: maybe(
    z.object({
      tier: maybe(integer),
      members: maybe(z.array(z.object({ type: text, selector: maybe(hyperNodeSelector) }))),
    }),
  ),
}) satisfies z.ZodType<k8s.HyperNode>;

export const apiEnablement = z.object({
  groupVersion: text,
  resources: z.array(z.object({ name: text, kind: text })),
}) satisfies z.ZodType<k8s.ApiEnablement>;

// Every field that is read from autoscalers. These kinds are read as JSON.
import type * as k8s from './autoscaler-objects.js';
import {
  conditionStatus,
  integer,
  labels,
  list,
  object,
  resourceList,
  set,
  text,
  time,
} from './field-types.js';
import { NAME, NAMESPACED, TAINT } from './object-fields.js';
import type { ResourceList } from './objects.js';

type Spec = NonNullable<k8s.KarpenterPool['spec']>;
type Template = NonNullable<Spec['template']>;
type Status = NonNullable<k8s.KarpenterPool['status']>;

/** A custom resource keeps a quantity as it was written, which may be as a number. */
const QUANTITIES = {
  type: resourceList,
  keep: (amounts: ResourceList): ResourceList =>
    Object.fromEntries(Object.entries(amounts).map(([resource, amount]) => [resource, String(amount)])),
};

const REQUIREMENT = object<k8s.KarpenterRequirement>({
  key: { type: text, required: true },
  operator: { type: text, required: true },
  values: { type: list(text) },
});

const NODE_TEMPLATE = object<Template>({
  metadata: { type: object<NonNullable<Template['metadata']>>({ labels: { type: labels } }) },
  spec: {
    type: object<NonNullable<Template['spec']>>({
      requirements: { type: list(REQUIREMENT) },
      taints: { type: set(TAINT) },
      startupTaints: { type: set(TAINT) },
    }),
  },
});

const CONDITION = object<NonNullable<Status['conditions']>[number]>({
  type: { type: text },
  status: { type: conditionStatus },
  reason: { type: text },
});

export const KARPENTER_POOL = object<k8s.KarpenterPool>({
  metadata: {
    type: object<k8s.KarpenterPool['metadata']>({ name: NAME, deletionTimestamp: { type: time } }),
    required: true,
  },
  spec: {
    type: object<Spec>({
      limits: QUANTITIES,
      replicas: { type: integer },
      template: { type: NODE_TEMPLATE },
    }),
  },
  status: {
    type: object<Status>({
      resources: QUANTITIES,
      conditions: { type: list(CONDITION), keep: (all) => all.filter(({ type }) => type === 'Ready') },
    }),
  },
});

const AUTOSCALER_GROUP = object<k8s.AutoscalerGroup>({
  name: { type: text, required: true },
  maxSize: { type: integer },
  target: { type: integer },
  registered: { type: integer },
  scaleUp: { type: text },
  errorCode: { type: text },
});

export const AUTOSCALER_STATUS = object<k8s.AutoscalerStatus>({
  metadata: { type: NAMESPACED, required: true },
  updatedAt: { type: time },
  nodeGroups: { type: set(AUTOSCALER_GROUP) },
  unreadable: { type: text },
});

// Every field that is read from nodes, quotas and node groups. The other *-fields.ts files have the other kinds.
import {
  conditionStatus,
  flag,
  integer,
  labels,
  list,
  name,
  object,
  pattern,
  resourceList,
  set,
  text,
} from './field-types.js';
import type * as k8s from './objects.js';
import { LABEL_SELECTOR } from './selector-fields.js';

export const NAME = { number: 1, type: name, required: true } as const;
export const NAMED = object<{ name: string }>({ name: NAME });
export const NAMESPACED = object<{ name: string; namespace?: string }>({
  name: NAME,
  namespace: { number: 3, type: text },
});

export const TAINT = object<k8s.Taint>({
  key: { number: 1, type: text, required: true },
  value: { number: 2, type: text },
  effect: { number: 3, type: text, required: true },
});

const NODE_CONDITION = object<{ type?: string; status?: string }>({
  type: { number: 1, type: text },
  status: { number: 2, type: conditionStatus },
});

export const NODE = object<k8s.Node>({
  metadata: {
    number: 1,
    type: object<k8s.Node['metadata']>({ name: NAME, labels: { number: 11, type: labels } }),
    required: true,
  },
  spec: {
    number: 2,
    type: object<NonNullable<k8s.Node['spec']>>({
      unschedulable: { number: 4, type: flag },
      taints: { number: 5, type: set(TAINT) },
    }),
  },
  status: {
    number: 3,
    type: object<NonNullable<k8s.Node['status']>>({
      capacity: { number: 1, type: resourceList },
      allocatable: { number: 2, type: resourceList },
      conditions: {
        number: 4,
        type: list(NODE_CONDITION),
        keep: (conditions) => conditions.filter(({ type }) => type === 'Ready').slice(0, 1),
      },
    }),
  },
});

type QuotaSpec = NonNullable<k8s.ResourceQuota['spec']>;
type ScopeSelector = NonNullable<QuotaSpec['scopeSelector']>;

const SCOPE_REQUIREMENT = object<NonNullable<ScopeSelector['matchExpressions']>[number]>({
  scopeName: { type: text, required: true },
  operator: { type: text, required: true },
  values: { type: list(text) },
});

export const RESOURCE_QUOTA = object<k8s.ResourceQuota>({
  metadata: { type: NAMESPACED, required: true },
  spec: {
    type: object<QuotaSpec>({
      hard: { type: resourceList },
      scopes: { type: list(text) },
      scopeSelector: { type: object<ScopeSelector>({ matchExpressions: { type: list(SCOPE_REQUIREMENT) } }) },
    }),
  },
  status: {
    type: object<NonNullable<k8s.ResourceQuota['status']>>({
      hard: { type: resourceList },
      used: { type: resourceList },
    }),
  },
});

const LIMIT_RANGE_ITEM = object<k8s.LimitRangeItem>({
  type: { type: text, required: true },
  default: { type: resourceList },
  defaultRequest: { type: resourceList },
  min: { type: resourceList },
  max: { type: resourceList },
  maxLimitRequestRatio: { type: resourceList },
});

export const LIMIT_RANGE = object<k8s.LimitRange>({
  metadata: { type: NAMESPACED, required: true },
  spec: { type: object<NonNullable<k8s.LimitRange['spec']>>({ limits: { type: list(LIMIT_RANGE_ITEM) } }) },
});

const HYPER_NODE_MEMBER = object<k8s.HyperNodeMember>({
  type: { type: text, required: true },
  selector: {
    type: object<NonNullable<k8s.HyperNodeMember['selector']>>({
      exactMatch: { type: object<{ name: string }>({ name: { type: text, required: true } }) },
      regexMatch: { type: object<{ pattern: string }>({ pattern: { type: pattern, required: true } }) },
      labelMatch: { type: LABEL_SELECTOR },
    }),
    // A custom resource's schema lets any operator through.
    forgiving: true,
  },
});

export const HYPER_NODE = object<k8s.HyperNode>({
  metadata: { type: NAMED, required: true },
  spec: {
    type: object<NonNullable<k8s.HyperNode['spec']>>({
      tier: { type: integer, forgiving: true },
      tierName: { type: text, forgiving: true },
      members: { type: list(HYPER_NODE_MEMBER), forgiving: true },
    }),
  },
});

export const API_ENABLEMENT = object<k8s.ApiEnablement>({
  groupVersion: { type: text, required: true },
  resources: {
    type: list(
      object<k8s.ApiEnablement['resources'][number]>({
        name: { type: text, required: true },
        kind: { type: text, required: true },
      }),
    ),
    required: true,
  },
});

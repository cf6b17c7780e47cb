// To add a section: describe its fields in kubernetes/object-fields.ts, and name it in SectionItems and
// SECTION_DESCRIPTORS. The wire schema, the hub, the agent and `fleetgauge push` follow from that, and a test asks
// for its permission in deploy/.
import {
  API_ENABLEMENT,
  HYPER_NODE,
  LIMIT_RANGE,
  NODE,
  RESOURCE_QUOTA,
} from '../kubernetes/object-fields.js';
import type { ApiEnablement, HyperNode, LimitRange, Node, ResourceQuota } from '../kubernetes/objects.js';
import { POD } from '../kubernetes/pod-fields.js';
import { AUTOSCALER_SECTIONS, type AutoscalerItems } from './autoscaler-sections.js';
import { CLASS_SECTIONS, type ClassItems } from './class-sections.js';
import { DEVICE_SECTIONS, type DeviceItems } from './device-sections.js';
import { type IdenticalPods, mergeCounts, trimIdenticalPods } from './identical-pods.js';
import {
  objectKey,
  objects,
  replacedWhole,
  type SectionDescriptor,
  type SectionDescriptors,
  v1,
} from './section-descriptor.js';
import { STORAGE_SECTIONS, type StorageItems } from './storage-sections.js';

/** The sections of a snapshot, and what each one lists. */
export interface SectionItems extends ClassItems, StorageItems, DeviceItems, AutoscalerItems {
  nodes: Node;
  pods: IdenticalPods;
  apiEnablements: ApiEnablement;
  resourceQuotas: ResourceQuota;
  limitRanges: LimitRange;
  hyperNodes: HyperNode;
}

export type SectionName = keyof SectionItems;

/** These fail and recover each on its own, and never affect the main figures. */
export type OptionalSectionName = Exclude<SectionName, 'nodes' | 'pods'>;

export const SECTION_DESCRIPTORS: SectionDescriptors<SectionItems> = {
  nodes: { ...objects(NODE, v1('', 'Node', 'nodes')), maxItems: 50_000 },
  pods: {
    resource: v1('', 'Pod', 'pods'),
    fields: POD,
    maxItems: 1_000_000,
    key: itemKey,
    keyField: 'id',
    trim: trimIdenticalPods,
    merge: mergeCounts,
  },
  apiEnablements: { ...replacedWhole(API_ENABLEMENT), key: itemKey, keyField: 'groupVersion' },
  resourceQuotas: objects(RESOURCE_QUOTA, v1('', 'ResourceQuota', 'resourcequotas')),
  limitRanges: objects(LIMIT_RANGE, v1('', 'LimitRange', 'limitranges')),
  hyperNodes: objects(HYPER_NODE, {
    group: 'topology.volcano.sh',
    version: 'v1alpha1',
    kind: 'HyperNode',
    plural: 'hypernodes',
    mayBeAbsent: true,
  }),
  ...CLASS_SECTIONS,
  ...STORAGE_SECTIONS,
  ...DEVICE_SECTIONS,
  ...AUTOSCALER_SECTIONS,
};

export const SECTIONS = Object.keys(SECTION_DESCRIPTORS) as readonly SectionName[];

export const OPTIONAL_SECTIONS = SECTIONS.filter(
  (name): name is OptionalSectionName => name !== 'nodes' && name !== 'pods',
);

/** The sections that are lists of Kubernetes objects. */
export const OBJECT_SECTIONS = SECTIONS.filter((name) => descriptorOf(name).resource);

/** For code that treats every section alike. */
export function descriptorOf(name: SectionName): SectionDescriptor<SectionItems[SectionName]> {
  return SECTION_DESCRIPTORS[name];
}

export function mapSections<Value>(valueOf: (name: SectionName) => Value): Record<SectionName, Value> {
  const values = {} as Record<SectionName, Value>;
  for (const name of SECTIONS) values[name] = valueOf(name);
  return values;
}

export interface SectionError {
  reason: string;
  message: string;
}

/** A whole section, or a change to the one before it. */
export interface SectionDelta<Item> {
  items: Item[];
  /** Keys, as `itemKey` gives them. */
  removed?: string[];
}

/** What tells an item from the others in its section: `name`, `namespace/name`, a group's id, a groupVersion. */
export function itemKey(item: SectionItems[SectionName]): string | undefined {
  if ('groupVersion' in item) return item.groupVersion;
  if ('counts' in item) return item.id;
  return objectKey(item);
}

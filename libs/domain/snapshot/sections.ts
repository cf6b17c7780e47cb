// To add a section: describe its fields in kubernetes/object-fields.ts, and name it in SectionItems and
// SECTION_DESCRIPTORS. The wire schema, the hub, the agent and `fleetgauge push` follow from that, and a test asks
// for its permission in deploy/.
import type { Describing, ObjectType } from '../kubernetes/field-types.js';
import {
  API_ENABLEMENT,
  HYPER_NODE,
  LIMIT_RANGE,
  NODE,
  RESOURCE_QUOTA,
} from '../kubernetes/object-fields.js';
import type { ApiEnablement, HyperNode, LimitRange, Node, ResourceQuota } from '../kubernetes/objects.js';
import { POD } from '../kubernetes/pod-fields.js';
import { type OnCut, trimmerOf } from '../kubernetes/trim-fields.js';
import { type IdenticalPods, mergeCounts, trimIdenticalPods } from './identical-pods.js';

/** The sections of a snapshot, and what each one lists. */
export interface SectionItems {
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

/** A collection in the API server. The agent needs the permission to list and watch it. */
export interface KubernetesResource {
  /** Empty for the core group. */
  group: string;
  version: string;
  kind: string;
  plural: string;
  /** Not every cluster serves it. Where discovery does not show it, the section is empty. */
  mayBeAbsent?: boolean;
}

export interface SectionDescriptor<Item> {
  /** Absent for a section that is not read by list and watch. */
  resource?: KubernetesResource;
  /** The wire schema and the protobuf decoder are derived from these. */
  fields: ObjectType;
  maxItems: number;
  /** What tells an item from the others in its section, and the field to name when two share it. */
  key(this: void, item: Item): string | undefined;
  keyField: string;
  trim(this: void, item: Item, onCut?: OnCut): Item;
  /** The item that results when a delta lists one whose key the section already has. */
  merge(this: void, before: Item, changed: Item): Item;
}

const MAX_ITEMS = 100_000;

const core = (kind: string, plural: string): KubernetesResource => ({
  group: '',
  version: 'v1',
  kind,
  plural,
});

/** A section with one item for each object, which a change replaces whole. */
function objects<Item extends SectionItems[SectionName]>(
  fields: Describing<Item, ObjectType>,
  resource?: KubernetesResource,
): SectionDescriptor<Item> {
  const trim = trimmerOf(fields);
  return {
    resource,
    fields,
    maxItems: MAX_ITEMS,
    key: itemKey,
    keyField: 'metadata.name',
    trim,
    merge: (_, changed) => changed,
  };
}

export const SECTION_DESCRIPTORS: { [Name in SectionName]: SectionDescriptor<SectionItems[Name]> } = {
  nodes: { ...objects(NODE, core('Node', 'nodes')), maxItems: 50_000 },
  pods: {
    resource: core('Pod', 'pods'),
    fields: POD,
    maxItems: 1_000_000,
    key: itemKey,
    keyField: 'id',
    trim: trimIdenticalPods,
    merge: mergeCounts,
  },
  apiEnablements: { ...objects(API_ENABLEMENT), keyField: 'groupVersion' },
  resourceQuotas: objects(RESOURCE_QUOTA, core('ResourceQuota', 'resourcequotas')),
  limitRanges: objects(LIMIT_RANGE, core('LimitRange', 'limitranges')),
  hyperNodes: objects(HYPER_NODE, {
    group: 'topology.volcano.sh',
    version: 'v1alpha1',
    kind: 'HyperNode',
    plural: 'hypernodes',
    mayBeAbsent: true,
  }),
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
  return Object.fromEntries(SECTIONS.map((name) => [name, valueOf(name)])) as Record<SectionName, Value>;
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
  const { name, namespace }: { name: string; namespace?: string } = item.metadata;
  return namespace ? `${namespace}/${name}` : name;
}

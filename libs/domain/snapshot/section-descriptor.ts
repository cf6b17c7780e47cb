import type { Describing, ObjectType } from '../kubernetes/field-types.js';
import { type OnCut, trimmerOf } from '../kubernetes/trim-fields.js';

/** A collection in the API server. The agent needs the permission to list and watch it. */
export interface KubernetesResource {
  /** Empty for the core group. */
  group: string;
  version: string;
  kind: string;
  plural: string;
  /** Not every cluster serves it. Where discovery does not show it, the section is empty. */
  mayBeAbsent?: boolean;
  /** The one object that is read, of a kind whose others are none of the agent's business. */
  only?: { namespace: string; name: string };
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

export type SectionDescriptors<Items> = { [Name in keyof Items]: SectionDescriptor<Items[Name]> };

interface NamedObject {
  metadata: { name: string; namespace?: string };
}

const MAX_ITEMS = 100_000;

/** The collection of a kind in version v1 of a group. The core group's name is empty. */
export function v1(group: string, kind: string, plural: string): KubernetesResource {
  return { group, version: 'v1', kind, plural };
}

export function objectKey({ metadata: { name, namespace } }: NamedObject): string {
  return namespace ? `${namespace}/${name}` : name;
}

/** A section with one item for each object, which a change replaces whole. */
export function objects<Item extends NamedObject>(
  fields: Describing<Item, ObjectType>,
  resource: KubernetesResource,
): SectionDescriptor<Item> {
  return { ...replacedWhole(fields), resource, key: objectKey, keyField: 'metadata.name' };
}

export function replacedWhole<Item>(
  fields: Describing<Item, ObjectType>,
): Omit<SectionDescriptor<Item>, 'key' | 'keyField'> {
  return { fields, maxItems: MAX_ITEMS, trim: trimmerOf(fields), merge: (_, changed) => changed };
}

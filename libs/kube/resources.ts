import type { KubernetesResource } from '#domain/snapshot/section-descriptor.js';
import { descriptorOf, type SectionItems, type SectionName } from '#domain/snapshot/sections.js';
import { objectDecoder, podDecoder, type Stored, type StoredPod } from './core-messages.js';

/** A collection that can be listed and watched across all namespaces. */
export interface Resource<Item> {
  path: string;
  fieldSelector?: string;
  /** Every request needs the field selector, or it is forbidden. */
  isForOneName?: boolean;
  /** 500 by default. */
  largestPage?: number;
  /** Makes the decoder for one answer. Without it, the collection is read as JSON. */
  protobuf?: () => (encoded: Buffer) => Item;
}

/** Protobuf is decoded as it arrives, so a large page costs no memory here. */
const STREAMED_PAGE = 20_000;

export function groupVersionOf({ group, version }: KubernetesResource): string {
  return group ? `${group}/${version}` : version;
}

/** The collection behind a section. It is read as protobuf if its fields have numbers. */
export function resourceOf<Name extends SectionName>(section: Name): Resource<SectionItems[Name] & Stored> {
  const { resource, fields } = descriptorOf(section);
  if (!resource) throw new Error(`the section ${section} is not a list of objects`);
  const { group, plural, only } = resource;
  const api = `/${group ? 'apis' : 'api'}/${groupVersionOf(resource)}`;
  // A Role can allow a list or a watch for one name, if the request selects just that name.
  if (only)
    return {
      path: `${api}/namespaces/${only.namespace}/${plural}`,
      fieldSelector: `metadata.name=${only.name}`,
      isForOneName: true,
    };
  const path = `${api}/${plural}`;
  const hasNumbers = fields.fields.every(([, { number }]) => number);
  return hasNumbers ? { path, protobuf: () => objectDecoder(fields), largestPage: STREAMED_PAGE } : { path };
}

export const UNFINISHED_PODS: Resource<StoredPod> = {
  ...resourceOf('pods'),
  fieldSelector: 'status.phase!=Succeeded,status.phase!=Failed',
  protobuf: podDecoder,
};

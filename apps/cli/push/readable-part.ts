import type { FieldType } from '#domain/kubernetes/field-types.js';
import { descriptorOf, OBJECT_SECTIONS } from '#domain/snapshot/sections.js';
import { isRecord } from '../manifests/fragment.js';
import type { Manifest } from '../manifests/read.js';

/** For each top-level field that some section reads, the fields below it. Undefined means all of them. */
const READ_FIELDS = new Map<string, Set<string> | undefined>([
  ['apiVersion', undefined],
  ['metadata', new Set(['uid', 'resourceVersion'])],
]);
const namesIn = (type: FieldType): string[] | undefined =>
  type.is === 'object' ? type.fields.map(([name]) => name) : undefined;
for (const [name, { type }] of OBJECT_SECTIONS.flatMap((section) => descriptorOf(section).fields.fields)) {
  const [earlier, names] = [READ_FIELDS.has(name) ? READ_FIELDS.get(name) : [], namesIn(type)];
  READ_FIELDS.set(name, earlier && names && new Set([...earlier, ...names]));
}

/** Roughly what any section would read of an object whose kind is not known yet. Of an Event, that is its name. */
export function readablePart(object: Manifest): Manifest {
  const part: Manifest = {};
  for (const [name, inner] of READ_FIELDS) {
    const value = object[name];
    part[name] =
      inner && isRecord(value)
        ? Object.fromEntries(Object.entries(value).filter(([key]) => inner.has(key)))
        : value;
  }
  return part;
}

// The wire schemas of Kubernetes objects, derived from their descriptions in libs/domain/kubernetes. Fields that are
// not described are dropped unchecked. Long text and large maps pass here, and trimming then cuts them down.
import { z } from 'zod';
import type { Field, FieldType, ObjectType } from '#domain/kubernetes/field-types.js';
import { boundedRecord, flag, integer, maybe, quantity, STOP, text } from './scalars.js';

/** More than fit in the largest object that an API server stores. */
const MAX_MAP_ENTRIES = 250_000;
const STORED_QUANTITY = /^-?\d+(e-?\d+|[numkMGTPE]|[KMGTPE]i)?$/;

export interface SchemaOptions {
  /** The object was read from an API server. */
  isStored?: boolean;
}

export const objectName = text.pipe(z.string().min(1, STOP).max(253));

const anyText = z.union([z.string(), z.number(), z.boolean()], 'expected text').transform(String);
const conditionStatus = z.union([z.string(), z.boolean().transform((value) => (value ? 'True' : 'False'))]);
const resourceList = boundedRecord(z.string(), quantity, MAX_MAP_ENTRIES);
/** An API server stores any exponent, and in some fields a negative amount. From anyone else they are mistakes. */
const storedResourceList = boundedRecord(
  z.string(),
  z.union([z.string().regex(STORED_QUANTITY), quantity]),
  MAX_MAP_ENTRIES,
);
const labels = boundedRecord(
  z.string(),
  anyText.nullable().transform((value) => value ?? ''),
  MAX_MAP_ENTRIES,
);

export function objectSchema({ fields }: ObjectType, options: SchemaOptions): z.ZodObject {
  return z.object(Object.fromEntries(fields.map(([name, field]) => [name, fieldSchema(field, options)])));
}

function fieldSchema({ type, required, forgiving }: Field, options: SchemaOptions): z.ZodType {
  const schema = required ? valueSchema(type, options) : maybe(valueSchema(type, options));
  // Trimming turns this null into a warning.
  return forgiving ? schema.catch(null) : schema;
}

function valueSchema(type: FieldType, options: SchemaOptions): z.ZodType {
  switch (type.is) {
    case 'text':
    case 'time':
      return anyText;
    case 'name':
      return objectName;
    case 'pattern':
      return z.string();
    case 'conditionStatus':
      return conditionStatus;
    case 'integer':
      return integer;
    case 'flag':
    case 'boolean':
      return flag;
    case 'map':
      return boundedRecord(z.string(), valueSchema(type.of, options), MAX_MAP_ENTRIES);
    case 'labels':
      return labels;
    case 'resourceList':
      return options.isStored ? storedResourceList : resourceList;
    case 'oneOf':
      return z.enum(type.values);
    case 'list':
      return z.array(valueSchema(type.of, options));
    case 'object':
      return objectSchema(type, options);
  }
}

// The vocabulary in which the *-fields.ts files describe Kubernetes objects. Trimming, the wire schema and the protobuf
// decoder are all derived from those descriptions.
import type { Labels, ResourceList } from './objects.js';

export type FieldType =
  | { is: 'text' | 'name' | 'pattern' | 'conditionStatus' | 'time' | 'integer' | 'flag' | 'boolean' }
  | { is: 'labels' | 'resourceList' }
  | { is: 'oneOf'; values: readonly string[] }
  | { is: 'list'; of: FieldType; isUnordered?: boolean }
  | { is: 'map'; of: FieldType }
  | ObjectType;

export interface ObjectType {
  is: 'object';
  fields: [name: string, field: Field][];
  /** `{}` differs from an absent value, as for a label selector. */
  keepsEmpty?: boolean;
}

/** Ties a description to the TypeScript type that it describes. `value` is never set. */
export type Describing<Value, Type = FieldType> = Type & { readonly value?: Value };

export interface Field<Value = unknown> {
  type: Describing<Value>;
  /** Its number in the message of k8s.io/api's generated.proto. Kinds that are read as JSON need none. */
  number?: number;
  /** The number of the embedded message that holds it in protobuf. JSON has no such level. */
  within?: number;
  required?: boolean;
  /** A value that cannot be read is left out with a warning, and the rest of the object still counts. */
  forgiving?: boolean;
  /** Picks the part of the value that matters to scheduling. All of it by default. */
  keep?(this: void, value: Value): Value | undefined;
}

/** For a field that is in the TypeScript type for the sake of pod templates, and is not read from a cluster. */
export const NOT_READ = 'not read';

/** Every field of `Value` must be here, so one that is forgotten fails to compile. */
type FieldsOf<Value> = {
  [Name in keyof Required<Value>]: undefined extends Value[Name]
    ? Field<NonNullable<Value[Name]>> | typeof NOT_READ
    : Field<Value[Name]> & { required: true };
};

export const text: Describing<string> = { is: 'text' };
/** An object's name: 1 to 253 characters. */
export const name: Describing<string> = { is: 'name' };
/** Text that is never cut, since a part of a regular expression means something else. */
export const pattern: Describing<string> = { is: 'pattern' };
/** "True" or "False", which YAML turns into a boolean. */
export const conditionStatus: Describing<string> = { is: 'conditionStatus' };
export const time: Describing<string> = { is: 'time' };
export const integer: Describing<number> = { is: 'integer' };
export const flag: Describing<boolean> = { is: 'flag' };
/** Unlike a flag, it keeps `false`. For kinds that are read as JSON. */
export const boolean: Describing<boolean> = { is: 'boolean' };
export const labels: Describing<Labels> = { is: 'labels' };
export const resourceList: Describing<ResourceList> = { is: 'resourceList' };

export function oneOf<Value extends string>(...values: Value[]): Describing<Value> {
  return { is: 'oneOf', values };
}

export function list<Item>(of: Describing<Item>): Describing<Item[]> {
  return { is: 'list', of };
}

/** For kinds that are read as JSON. */
export function map<Value>(of: Describing<Value>): Describing<Record<string, Value>> {
  return { is: 'map', of };
}

/** A list whose order means nothing. Trimming sorts it. */
export function set<Item>(of: Describing<Item>): Describing<Item[]> {
  return { is: 'list', of, isUnordered: true };
}

/** Trimming writes the fields in the order given here. */
export function object<Value>(
  declared: FieldsOf<Value>,
  options?: Pick<ObjectType, 'keepsEmpty'>,
): Describing<Value, ObjectType> {
  const fields = Object.entries(declared).filter((entry): entry is [string, Field] => entry[1] !== NOT_READ);
  return { is: 'object', fields, ...options };
}

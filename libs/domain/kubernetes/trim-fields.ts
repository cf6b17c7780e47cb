// Copies the described fields of an object. The copy has a fixed key order and no empty parts, so objects that
// schedule alike give the same JSON.stringify text. It is also within the limits below, whatever it was made from.
import { quoted } from '../invalid-input.js';
import { sortedBy } from '../ordering.js';
import type { Describing, FieldType, ObjectType } from './field-types.js';
import { withinBounds } from './quantity.js';

// Hubs of the first release refuse a section that is past any of these.
const MAX_TEXT_LENGTH = 1024;
const MAX_KEY_LENGTH = 317;
const MAX_LABELS = 4096;
const MAX_RESOURCES = 1024;

const WELL_KNOWN =
  /^(requests\.|limits\.)?(cpu|memory|pods|ephemeral-storage|hugepages-\w+)$|kubernetes\.io\/|\/gpu$/;

/** Is told of everything that was cut, in a phrase such as "labels: kept 4096 of 4097". */
export type OnCut = (what: string) => void;

/** Takes a value that has the described form, except that a `forgiving` field may hold anything. */
type Trimmer = (value: unknown, onCut: OnCut) => unknown;

class Unreadable extends Error {}

export function trimmerOf<Value>(
  type: Describing<Value, ObjectType>,
): (value: Value, onCut?: OnCut) => Value {
  const trim = objectTrimmer(type, true);
  return (value, onCut = () => undefined) => trim(value, onCut) as Value;
}

/** `field` names the value in warnings. An empty value becomes undefined unless it `isNeeded`. */
function trimmer(type: FieldType, field: string, isNeeded: boolean): Trimmer {
  switch (type.is) {
    case 'text':
    case 'name':
    case 'conditionStatus':
    case 'time':
      return (value, onCut) => cutText(value, field, onCut) || (isNeeded ? '' : undefined);
    case 'pattern':
      return (value) => readable(value, typeof value === 'string');
    case 'oneOf':
      return (value) => readable(value, type.values.includes(value as string));
    case 'integer':
      return (value) => readable(value, Number.isSafeInteger(value));
    case 'flag':
      return (value) => value === true || undefined;
    case 'boolean':
      return (value) => value === true;
    case 'map':
      return mapTrimmer(field, MAX_LABELS, trimmer(type.of, field, true));
    case 'labels':
      return mapTrimmer(field, MAX_LABELS, (value, onCut) => cutText(value, field, onCut));
    case 'resourceList':
      return mapTrimmer(field, MAX_RESOURCES, (value, onCut) => cutQuantity(value as string, field, onCut));
    case 'list':
      return listTrimmer(trimmer(type.of, field, true), type.isUnordered, isNeeded);
    case 'object':
      return objectTrimmer(type, isNeeded);
  }
}

function objectTrimmer({ fields, keepsEmpty }: ObjectType, isNeeded: boolean): Trimmer {
  const steps = fields.map(([name, { type, required = false, forgiving = false, keep }]) => {
    const trimWhole = trimmer(type, name, required);
    const trim: Trimmer = !keep
      ? trimWhole
      : (value, onCut) => {
          const kept = keep(value);
          return kept === undefined ? undefined : trimWhole(kept, onCut);
        };
    // Protobuf and Go's JSON both leave out empty text.
    const whenAbsent = type.is === 'text' ? '' : type.is === 'object' ? {} : undefined;
    return { name, required, whenAbsent, trim: forgiving ? forgive(trim, name) : trim, forgiving };
  });
  return (value, onCut) => {
    const source = readable(value, typeof value === 'object' && value !== null) as Record<string, unknown>;
    let copy: Record<string, unknown> | undefined = isNeeded || keepsEmpty ? {} : undefined;
    for (const { name, required, whenAbsent, trim, forgiving } of steps) {
      const given = source[name];
      // The wire schema leaves null in a forgiving field that it could not read.
      if (!required && (given === undefined || (given === null && !forgiving))) continue;
      const kept = trim(required ? (given ?? whenAbsent) : given, onCut);
      if (kept !== undefined) (copy ??= {})[name] = kept;
    }
    return copy;
  };
}

function forgive(trim: Trimmer, field: string): Trimmer {
  return (value, onCut) => {
    try {
      return trim(readable(value, value !== null), onCut);
    } catch (error) {
      if (!(error instanceof Unreadable)) throw error;
      onCut(`${field}: left out, since it is not valid`);
      return undefined;
    }
  };
}

function listTrimmer(trimItem: Trimmer, isUnordered: boolean | undefined, isNeeded: boolean): Trimmer {
  return (value, onCut) => {
    const items = (readable(value, Array.isArray(value)) as unknown[]).map((item) => trimItem(item, onCut));
    if (items.length === 0 && !isNeeded) return undefined;
    return isUnordered && items.length > 1 ? sortedBy(items, (item) => JSON.stringify(item)) : items;
  };
}

function mapTrimmer(field: string, limit: number, trimValue: Trimmer): Trimmer {
  return (value, onCut) => {
    const source = readable(value, typeof value === 'object') as Record<string, unknown>;
    let keys = Object.keys(source);
    if (keys.length > limit || keys.some((key) => key.length > MAX_KEY_LENGTH)) {
      const short = keys.filter((key) => key.length <= MAX_KEY_LENGTH);
      const kept = sortedBy(short, (key) => (isWellKnown(key) ? 'a' : 'b') + key).slice(0, limit);
      onCut(`${field}: kept ${kept.length} of ${keys.length}`);
      keys = kept;
    }
    if (keys.length === 0) return undefined;
    if (keys.some((key, at) => at > 0 && keys[at - 1]! > key)) keys.sort();
    const copy: Record<string, unknown> = {};
    for (const key of keys) copy[key] = trimValue(source[key], onCut);
    return copy;
  };
}

/** Such labels and resources are kept first when there are too many. */
export function isWellKnown(key: string): boolean {
  return WELL_KNOWN.test(key);
}

function cutText(value: unknown, field: string, onCut: OnCut): string {
  const text = readable(value, typeof value === 'string') as string;
  if (text.length <= MAX_TEXT_LENGTH) return text;
  onCut(`${field}: kept ${MAX_TEXT_LENGTH} of ${text.length} characters`);
  return text.slice(0, MAX_TEXT_LENGTH);
}

function cutQuantity(quantity: string, field: string, onCut: OnCut): string {
  const kept = quantity.startsWith('-') ? '0' : withinBounds(quantity);
  if (kept !== quantity) onCut(`${field}: ${quoted(quantity)} counts as ${kept}`);
  return kept;
}

function readable(value: unknown, isValid: boolean): unknown {
  if (!isValid) throw new Unreadable('a field has a value of the wrong type');
  return value;
}

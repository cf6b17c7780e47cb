// Values as people really write them: YAML turns `5` into a number and `True` into a boolean, and Go writes
// null for an empty list.
import { z } from 'zod';
import { parseDuration } from '#domain/kubernetes/duration.js';
import { InvalidInput } from '#domain/invalid-input.js';
import { LABEL_KEY, LABEL_VALUE, parseLabelSelector } from '#domain/kubernetes/label-selector.js';
import { parseQuantity } from '#domain/kubernetes/quantity.js';

/** Makes a zod transform of a domain parser, so that its InvalidInput becomes an issue at the field. */
export function parsedBy<In, Out>(
  parse: (input: In, context: z.RefinementCtx) => Out,
): (input: In, context: z.RefinementCtx) => Out {
  return (input, context) => {
    try {
      return parse(input, context);
    } catch (error) {
      if (!(error instanceof InvalidInput)) throw error;
      context.addIssue({ code: 'custom', message: error.message, path: error.field?.split('.') });
      return z.NEVER;
    }
  };
}

/** May be left out or null. */
export function maybe<T extends z.ZodType>(
  schema: T,
): z.ZodOptional<z.ZodType<z.output<T> | undefined, z.input<T> | null>> {
  return schema
    .nullable()
    .transform((value) => value ?? undefined)
    .optional();
}

/** For a check on something that a body may hold millions of: validation stops at the first that fails. */
export const STOP = { abort: true };

export const text = z
  .union([z.string().max(1024), z.number(), z.boolean()], 'expected text of at most 1024 characters')
  .transform(String);

export const flag = z.union([z.boolean(), z.stringbool()], 'expected true or false');

/** A tool that has held an integer as a float writes a large one as `2e+09`, which YAML 1.1 reads as text. */
const integerText = z
  .string()
  .regex(/^[+-]?(\d{1,15}|\d(\.\d{1,14})?[eE]\+?\d\d?)$/, STOP)
  .refine((value) => Number.isSafeInteger(Number(value)), STOP);

export const integer = z.union([z.int(STOP), integerText], 'expected a whole number').transform(Number);

function checkedQuantity(value: string | number): string {
  // JSON.parse has already rounded such a number, and there is no telling from what.
  if (typeof value === 'number' && Math.abs(value) > Number.MAX_SAFE_INTEGER) {
    if (Number(value.toPrecision(15)) !== value) {
      throw new InvalidInput(`${value} is too large to be exact as a number: write it as a string`);
    }
  }
  const spelled = String(value).trim();
  if (parseQuantity(spelled) < 0n) throw new InvalidInput(`must not be negative, but is ${spelled}`);
  return spelled;
}

export const quantity = z
  .union([z.string(), z.number()], 'expected a quantity (such as 500m, 2 or 1.5Gi)')
  .transform(parsedBy(checkedQuantity));

/** In milliseconds. */
export const duration = z
  .union([z.string(), z.number()], 'expected a duration (such as 40s or 5m)')
  .transform(parsedBy((value) => parseDuration(String(value))))
  .describe('A duration such as 40s, 5m or 1h30m. A bare number is seconds.');

export const timestamp = z.iso.datetime({ offset: true });

export const clusterName = z
  .string()
  .regex(
    /^[a-z0-9](?:[-a-z0-9.]{0,251}[a-z0-9])?$/,
    'a cluster name has 1 to 253 lower-case letters, digits, "-" and ".", and starts and ends with a letter or digit',
  );

export const idParams = z.object({ id: z.string().regex(/^[\w-]{1,64}$/, 'not an id') });

export const labelKey = z.string().regex(LABEL_KEY, 'not a label key (such as env or example.com/tier)');

export const labelValue = text.pipe(
  z.string().regex(LABEL_VALUE, 'a label value has at most 63 letters, digits, "-", "_" and "."'),
);

export const labelSelectorText = z
  .string()
  .max(4096)
  .transform(parsedBy(parseLabelSelector))
  .describe('As in kubectl -l: env=prod,tier in (a,b),!legacy');

/** Counts before it reads: zod goes through a whole record, and would hold an issue for each bad entry. */
export function boundedRecord<Value extends z.ZodType>(
  key: z.ZodString,
  value: Value,
  limit: number,
): z.ZodType<Record<string, z.output<Value>>, Record<string, z.input<Value>>> {
  return atMost(limit, z.record(key, value)) as never;
}

/** Refuses a list or a record that is too long, without reading what it holds. */
export function atMost<T>(limit: number, schema: z.ZodType<T>): z.ZodType<T> {
  return z.preprocess((value, context) => {
    const entries = Array.isArray(value) ? value : typeof value === 'object' ? Object.keys(value ?? {}) : [];
    if (entries.length > limit) context.addIssue(`at most ${limit} entries`);
    return value;
  }, schema);
}

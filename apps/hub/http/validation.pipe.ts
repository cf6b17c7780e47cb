import type { ArgumentMetadata, PipeTransform } from '@nestjs/common';
import { z } from 'zod';
import { fieldErrors } from '#contracts/problem.js';
import { getOrCreate } from '#domain/lookup.js';
import { HttpProblem } from './problem.js';

/** Going on past the first fault would let a large bad body fill memory with its errors. */
const STOP_AT_FIRST = { abortEarly: true } as z.core.ParseContext<z.core.$ZodIssue>;

const compiled = new Map<z.ZodType, z.ZodType>();

export function validated<T>(schema: z.ZodType<T>, value: unknown): T {
  const result = (getOrCreate(compiled, schema, () => z.compile(schema)) as z.ZodType<T>).safeParse(
    value,
    STOP_AT_FIRST,
  );
  if (!result.success) throw HttpProblem.ofFields(fieldErrors(result.error));
  return result.data;
}

/** Nest's own pipe would walk each body once more, and drop labels named "constructor". */
export class ValidationPipe implements PipeTransform {
  transform(value: unknown, { schema }: ArgumentMetadata): unknown {
    return schema instanceof z.ZodType ? validated(schema, value) : value;
  }
}

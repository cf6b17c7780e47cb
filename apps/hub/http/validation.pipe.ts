import type { ArgumentMetadata, PipeTransform } from '@nestjs/common';
import { z } from 'zod';
import { fieldErrors } from '#contracts/problem.js';
import { getOrCreate } from '#domain/lookup.js';
import { TimeSlice } from '../time-slice.js';
import { HttpProblem } from './problem.js';

/** Going on past the first fault would let a large bad body fill memory with its errors. */
const STOP_AT_FIRST = { abortEarly: true } as z.core.ParseContext<z.core.$ZodIssue>;

export function validated<T>(schema: z.ZodType<T>, value: unknown): T {
  const result = schema.safeParse(value, STOP_AT_FIRST);
  if (!result.success) throw HttpProblem.ofFields(fieldErrors(result.error));
  return result.data;
}

/** Nest's own pipe would walk each body once more, and drop labels named "constructor". */
export class ValidationPipe implements PipeTransform {
  private readonly compiled = new Map<z.ZodType, z.ZodType>();

  transform(value: unknown, { schema }: ArgumentMetadata): unknown {
    if (!(schema instanceof z.ZodType)) return value;
    const slice = new TimeSlice();
    const result = validated(
      getOrCreate(this.compiled, schema, () => z.compile(schema)),
      value,
    );
    // The handler would otherwise add its first slice to this one.
    return slice.isOver ? slice.next().then(() => result) : result;
  }
}

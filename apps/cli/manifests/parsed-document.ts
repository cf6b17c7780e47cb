import type { z } from 'zod';
import { describeFieldErrors, fieldErrors } from '#contracts/problem.js';
import { text } from '#contracts/scalars.js';
import type { Manifest } from './read.js';

/** A fault names the file, the document and the field. */
export function parsedDocument<T>(schema: z.ZodType<T>, kind: string, file: string, manifest: Manifest): T {
  const result = schema.safeParse(manifest);
  if (result.success) return result.data;
  const name =
    text.safeParse((manifest.metadata as { name?: unknown } | null)?.name).data ?? 'without a name';
  throw new Error(`${file}: ${kind} ${name}: ${describeFieldErrors(fieldErrors(result.error))}`);
}

import type { z } from 'zod';
import { InvalidInput } from '#domain/invalid-input.js';

/** A `continue` token names the last item served, so that changes between pages neither skip nor repeat others. */
export function encodeContinue(position: unknown): string {
  return Buffer.from(JSON.stringify(position)).toString('base64url');
}

export function decodeContinue<T>(token: string | undefined, schema: z.ZodType<T>): T | undefined {
  if (!token) return undefined;
  try {
    return schema.parse(JSON.parse(Buffer.from(token, 'base64url').toString()));
  } catch {
    throw new InvalidInput('is not a token that this list gave out', 'continue');
  }
}

/** The first `limit` items, and the last of them if more follow. */
export function firstPage<T>(items: T[], limit: number | undefined): { page: T[]; last?: T } {
  return limit && items.length > limit
    ? { page: items.slice(0, limit), last: items[limit - 1] }
    : { page: items };
}

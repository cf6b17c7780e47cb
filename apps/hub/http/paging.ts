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

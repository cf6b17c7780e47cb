import { createHash, randomBytes } from 'node:crypto';

export const SECRET_PREFIX = 'fg_';

export function newSecret(): string {
  return SECRET_PREFIX + randomBytes(32).toString('base64url');
}

/** 256 random bits cannot be guessed, so a fast hash is enough. */
export function hashOf(secret: string): string {
  return createHash('sha256').update(secret).digest('hex');
}

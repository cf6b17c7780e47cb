import { hash, randomBytes } from 'node:crypto';

export const SECRET_PREFIX = 'fg_';

export function newSecret(): string {
  return SECRET_PREFIX + randomBytes(32).toString('base64url');
}

/** 256 random bits cannot be guessed, so a fast hash is enough. */
export function hashOf(secret: string): string {
  return hash('sha256', secret);
}

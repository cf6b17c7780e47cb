import { createHash } from 'node:crypto';
import { constants, deflateRawSync, inflateRawSync } from 'node:zlib';

export function pack(json: string): Buffer {
  return deflateRawSync(json, { level: constants.Z_BEST_SPEED });
}

export function unpack<T>(payload: Buffer): T {
  return JSON.parse(inflateRawSync(payload, { chunkSize: 65_536 }).toString()) as T;
}

export function digestOf(json: string): string {
  return createHash('sha256').update(json).digest('base64url');
}

import { hash } from 'node:crypto';
import { constants, deflateRawSync, inflateRawSync } from 'node:zlib';

/** A payload's first byte says how its JSON is stored. */
const PLAIN = 0;
const DEFLATED = 1;
/** Below this, setting up zlib costs more than the bytes do. */
const DEFLATE_FROM = 8192;

export function pack(json: string): Buffer {
  return json.length < DEFLATE_FROM
    ? Buffer.concat([Buffer.of(PLAIN), Buffer.from(json)])
    : Buffer.concat([Buffer.of(DEFLATED), deflateRawSync(json, { level: constants.Z_BEST_SPEED })]);
}

export function unpack<T>(payload: Buffer): T {
  const body = payload.subarray(1);
  return JSON.parse((payload[0] === DEFLATED ? inflateRawSync(body) : body).toString()) as T;
}

export function digestOf(json: string): string {
  return hash('sha256', json, 'base64url');
}

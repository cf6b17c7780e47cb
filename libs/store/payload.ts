import { hash } from 'node:crypto';
import { constants, createInflateRaw, deflateRawSync, inflateRawSync } from 'node:zlib';

/** A payload's first byte says how its JSON is stored. */
const PLAIN = 0;
const DEFLATED = 1;
/** Below this, setting up zlib costs more than the bytes do. */
const DEFLATE_FROM = 8192;
/** From this size on, inflating would hold up other work. */
const INFLATE_ASIDE_FROM = 16_384;
const CHUNK_BYTES = 512 * 1024;

export function pack(json: Buffer): Uint8Array {
  return json.length < DEFLATE_FROM
    ? Buffer.concat([Buffer.of(PLAIN), json])
    : Buffer.concat([Buffer.of(DEFLATED), deflateRawSync(json, { level: constants.Z_BEST_SPEED })]);
}

/** The JSON's bytes, in parts that are each quick to handle. */
export function unpack(payload: Buffer): Iterable<Buffer> | AsyncIterable<Buffer> {
  const body = payload.subarray(1);
  if (payload[0] !== DEFLATED) return [body];
  return body.length < INFLATE_ASIDE_FROM
    ? [inflateRawSync(body)]
    : createInflateRaw({ chunkSize: CHUNK_BYTES }).end(body);
}

export function digestOf(json: string): string {
  return hash('sha256', json, 'base64url');
}

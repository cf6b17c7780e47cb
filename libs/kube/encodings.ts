// Lists, watch events and statuses in the two encodings that an API server answers in.
import { STATUS_CODES } from 'node:http';
import { KubeError } from './kube-error.js';
import { bytes, decode, integer, message, type MessageDecoder, string, wrapped } from './protobuf.js';

export const PROTOBUF = 'application/vnd.kubernetes.protobuf';
const MAGIC = 'k8s\0';
const FRAME_HEADER_BYTES = 4;
const NEWLINE = 0x0a;

export interface Status {
  message?: string;
  reason?: string;
  code?: number;
}

export interface ListMeta {
  resourceVersion?: string;
  continue?: string;
}

export type WatchEvent<Item> =
  { type: 'ADDED' | 'MODIFIED' | 'DELETED' | 'BOOKMARK'; object: Item } | { type: 'ERROR'; object: Status };

export interface Encoding<Item> {
  /** The items may be decoded only as they are iterated, from `body` itself. */
  page(body: Buffer): { metadata?: ListMeta; items?: Iterable<Item> | null };
  /** The length of the event that `received` starts with, once all of it is there. */
  eventLength(received: Buffer): number | undefined;
  event(frame: Buffer): WatchEvent<Item>;
}

const envelope = message<{ raw?: Buffer }>({ 2: ['raw', bytes] });
const status = message<Status>({ 3: ['message', string], 4: ['reason', string], 6: ['code', integer] });
const event = message<{ type: 'ADDED' | 'ERROR'; object: Buffer }>({
  1: ['type', string],
  2: ['object', wrapped(bytes)],
});
const list = message<{ metadata?: ListMeta; items?: Buffer[] }>({
  1: ['metadata', message({ 2: ['resourceVersion', string], 3: ['continue', string] })],
  2: ['items', bytes, 'repeated'],
});

function unwrap<Value>(body: Buffer, decoder: MessageDecoder<Value>): Value {
  const isEnvelope = body.toString('latin1', 0, MAGIC.length) === MAGIC;
  const raw = isEnvelope && decode(body.subarray(MAGIC.length), envelope).raw;
  if (!raw) throw new Error('not a Kubernetes protobuf message');
  return decode(raw, decoder);
}

function protobuf<Item>(item: MessageDecoder<Item>): Encoding<Item> {
  function* decodeEach(items: Buffer[]): Iterable<Item> {
    for (const encoded of items) yield decode(encoded, item);
  }
  return {
    page(body) {
      const { metadata, items = [] } = unwrap(body, list);
      return { metadata, items: decodeEach(items) };
    },
    eventLength(received) {
      if (received.length < FRAME_HEADER_BYTES) return undefined;
      const length = FRAME_HEADER_BYTES + received.readUInt32BE();
      return length <= received.length ? length : undefined;
    },
    event(frame) {
      const { type, object } = decode(frame.subarray(FRAME_HEADER_BYTES), event);
      return type === 'ERROR'
        ? { type, object: unwrap(object, status) }
        : { type, object: unwrap(object, item) };
    },
  };
}

function parseJson<Value>(body: Buffer): Value {
  try {
    return JSON.parse(body.toString()) as Value;
  } catch {
    // JSON.parse quotes its input, and a pod's may hold secrets.
    throw new Error('not valid JSON');
  }
}

export function encodingOf<Item>(contentType: string, item?: MessageDecoder<Item>): Encoding<Item> {
  if (item && contentType.startsWith(PROTOBUF)) return protobuf(item);
  return {
    page: parseJson,
    eventLength: (received) => received.indexOf(NEWLINE) + 1 || undefined,
    event: parseJson,
  };
}

/** Empty if the body is something else, such as a proxy's error page. */
export function decodeStatus(body: Buffer, contentType: string): Status {
  try {
    return contentType.startsWith(PROTOBUF) ? unwrap(body, status) : (parseJson<Status | null>(body) ?? {});
  } catch {
    return {};
  }
}

export function statusError({ reason, message = 'no message', code = 500 }: Status): KubeError {
  return new KubeError(reason || (STATUS_CODES[code] ?? 'Unknown').replaceAll(' ', ''), message, code);
}

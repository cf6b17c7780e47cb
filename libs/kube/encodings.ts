// Lists, watch events and statuses in the two encodings that an API server answers in.
import { STATUS_CODES } from 'node:http';
import { type BodyParser, framed, wholeBody } from './body-parser.js';
import { KubeError } from './kube-error.js';
import { bytes, integer, message, MessageReader, string, wrapped } from './protobuf.js';

export const PROTOBUF = 'application/vnd.kubernetes.protobuf';
const MAGIC = 'k8s\0';
const FRAME_HEADER_BYTES = 4;
/** A tag and the longest length. */
const FIELD_HEADER_BYTES = 6;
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
  page(take: (item: Item) => void): BodyParser<ListMeta | undefined>;
  events(take: (event: WatchEvent<Item>) => void): BodyParser<void>;
}

const envelope = message<{ raw?: Buffer }>({ 2: ['raw', bytes] });
const listMeta = message<ListMeta>({ 2: ['resourceVersion', string], 3: ['continue', string] });
const status = message<Status>({ 3: ['message', string], 4: ['reason', string], 6: ['code', integer] });
const event = message<{ type: 'ADDED' | 'ERROR'; object: Buffer }>({
  1: ['type', string],
  2: ['object', wrapped(bytes)],
});

function unwrap(body: Buffer, reader: MessageReader): Buffer {
  const isEnvelope = body.toString('latin1', 0, MAGIC.length) === MAGIC;
  const raw = isEnvelope && reader.decode(body.subarray(MAGIC.length), envelope).raw;
  if (!raw) throw new Error('not a Kubernetes protobuf message');
  return raw;
}

/** A page is the magic, then an envelope whose field 2 is the list: its metadata as field 1, each item as field 2. */
function protobufPage(takeItem: (encoded: Buffer) => void): BodyParser<ListMeta | undefined> {
  const reader = new MessageReader();
  let hasBegun = false;
  let listBytesLeft: number | undefined;
  let metadata: ListMeta | undefined;
  const fields = framed((received) => {
    if (listBytesLeft === 0) return received.length;
    if (received.length < FIELD_HEADER_BYTES) return 0;
    if (!hasBegun) {
      hasBegun = true;
      return MAGIC.length;
    }
    const header = reader.at(received);
    const number = header.nextField();
    const length = header.readVarint();
    const start = header.pos;
    if (listBytesLeft === undefined && number === 2) {
      listBytesLeft = length;
      return start;
    }
    const end = start + length;
    if (end > received.length) return 0;
    if (listBytesLeft === undefined) return end;
    listBytesLeft -= end;
    if (number === 1) metadata = reader.decode(received.subarray(start, end), listMeta);
    if (number === 2) takeItem(received.subarray(start, end));
    return end;
  });
  return {
    ...fields,
    end() {
      if (listBytesLeft !== 0) throw new Error('the list is cut short');
      return metadata;
    },
  };
}

function protobuf<Item>(decodeItem: (encoded: Buffer) => Item): Encoding<Item> {
  const reader = new MessageReader();
  return {
    page: (take) => protobufPage((encoded) => take(decodeItem(encoded))),
    events: (take) =>
      framed((received) => {
        if (received.length < FRAME_HEADER_BYTES) return 0;
        const end = FRAME_HEADER_BYTES + received.readUInt32BE();
        if (end > received.length) return 0;
        const { type, object } = reader.decode(received.subarray(FRAME_HEADER_BYTES, end), event);
        const raw = unwrap(object, reader);
        take(
          type === 'ERROR' ? { type, object: reader.decode(raw, status) } : { type, object: decodeItem(raw) },
        );
        return end;
      }),
  };
}

function json<Item>(): Encoding<Item> {
  return {
    page: (take) =>
      wholeBody((body) => {
        const { metadata, items } = parseJson<{ metadata?: ListMeta; items?: Item[] | null }>(body);
        if (items === undefined) return undefined;
        for (const item of items ?? []) take(item);
        return metadata;
      }),
    events: (take) =>
      framed((received) => {
        const end = received.indexOf(NEWLINE) + 1;
        if (end > 0) take(parseJson(received.subarray(0, end)));
        return end;
      }),
  };
}

export function parseJson<Value>(body: Buffer): Value {
  try {
    return JSON.parse(body.toString()) as Value;
  } catch {
    // JSON.parse quotes its input, and a pod's may hold secrets.
    throw new Error('not valid JSON');
  }
}

export function encodingOf<Item>(
  contentType: string,
  newDecoder?: () => (encoded: Buffer) => Item,
): Encoding<Item> {
  return newDecoder && contentType.startsWith(PROTOBUF) ? protobuf(newDecoder()) : json();
}

/** Empty if the body is something else, such as a proxy's error page. */
export function decodeStatus(body: Buffer, contentType: string): Status {
  const reader = new MessageReader();
  try {
    return contentType.startsWith(PROTOBUF)
      ? reader.decode(unwrap(body, reader), status)
      : (parseJson<Status | null>(body) ?? {});
  } catch {
    return {};
  }
}

export function statusError({ reason, message = 'no message', code: given }: Status): KubeError {
  const code = given || 500;
  return new KubeError(reason || (STATUS_CODES[code] ?? 'Unknown').replaceAll(' ', ''), message, code);
}

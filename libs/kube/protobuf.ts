// Decoders that read only the fields they name, into the objects that JSON would give.
import { PbfReader } from 'pbf';

/** Reads one value. Undefined stands for a value that JSON leaves out. */
export type Decoder<Value = unknown> = (reader: MessageReader) => Value;

/** The fields of an `embedded` message become the outer message's own. */
export type Field = [
  name: string,
  decode: Decoder | Message<unknown>,
  cardinality?: 'repeated' | 'map' | 'embedded',
];

export type Fields = Record<number, Field>;

export interface Message<Value> {
  (reader: MessageReader, end?: number): Value;
  fields: (Field | undefined)[];
}

const RECENT_TEXTS = 1024;

/** Decodes one message after another. A new reader for every object would be a tenth of the work of a list. */
export class MessageReader extends PbfReader {
  declare buf: Buffer;
  /** Objects repeat their neighbours' keys and values, and finding a string is quicker than making it again. */
  private readonly recentTexts = Array<string>(RECENT_TEXTS).fill('');

  constructor() {
    super(Buffer.alloc(0));
  }

  at(encoded: Buffer): this {
    this.buf = encoded;
    this.length = encoded.length;
    this.pos = 0;
    return this;
  }

  decode<Value>(encoded: Buffer, decoder: Message<Value>): Value {
    return decoder(this.at(encoded), encoded.length);
  }

  textUpTo(end: number): string {
    const { buf, pos: start } = this;
    const length = end - start;
    this.pos = end;
    if (length === 0) return '';
    const slot =
      (length * 131 + buf[start]! * 31 + buf[start + (length >> 1)]! * 7 + buf[end - 1]!) % RECENT_TEXTS;
    const recent = this.recentTexts[slot]!;
    let same = 0;
    if (recent.length === length)
      while (same < length && recent.charCodeAt(same) === buf[start + same]) same++;
    if (same === length) return recent;
    const text = buf.toString(undefined, start, end);
    // Only in ASCII is each character one byte.
    if (text.length === length) this.recentTexts[slot] = text;
    return text;
  }
}

function endOfValue(reader: MessageReader): number {
  const end = reader.readVarint() + reader.pos;
  if (!(end <= reader.length)) throw new Error('the protobuf message is cut short');
  return end;
}

/** Keeps empty text, as the items of a list and the values of a map must. */
export const text: Decoder<string> = (reader) => reader.textUpTo(endOfValue(reader));

export const string: Decoder<string | undefined> = (reader) => text(reader) || undefined;
export const integer: Decoder<number> = (reader) => reader.readVarint(true);
export const boolean: Decoder<true | undefined> = (reader) => reader.readBoolean() || undefined;
export const bytes: Decoder<Buffer> = (reader) => reader.readBytes() as Buffer;

export function message<Value = object>(declared: Fields): Message<Value> {
  const fields = Array.from(
    { length: Math.max(0, ...Object.keys(declared).map(Number)) + 1 },
    (_, number) => declared[number],
  );
  function read(reader: MessageReader, end = endOfValue(reader)): Value {
    const result: Record<string, unknown> = {};
    for (let number; (number = reader.nextField(end));) {
      const field = fields[number];
      if (!field) continue;
      const name = field[0];
      if (field[2] === 'map') {
        readEntry(reader, field[1], (result[name] ??= {}) as Record<string, unknown>);
        continue;
      }
      const value = field[1](reader);
      if (field[2] === 'repeated') ((result[name] ??= []) as unknown[]).push(value);
      else if (field[2] === 'embedded') Object.assign(result, value);
      else if (value !== undefined) result[name] = value;
    }
    return result as Value;
  }
  return Object.assign(read, { fields });
}

function readEntry(reader: MessageReader, decodeValue: Decoder, map: Record<string, unknown>): void {
  const end = endOfValue(reader);
  let key = '';
  let value: unknown = '';
  for (let number; (number = reader.nextField(end));) {
    if (number === 1) key = text(reader);
    else if (number === 2) value = decodeValue(reader);
  }
  map[key] = value;
}

/** A message that JSON writes as the bare value of its first field: a quantity, a time, a raw extension. */
export function wrapped<Value>(decodeValue: Decoder<Value>): Decoder<Value | undefined> {
  return (reader) => {
    const end = endOfValue(reader);
    let value: Value | undefined;
    for (let number; (number = reader.nextField(end));) {
      if (number === 1) value = decodeValue(reader);
    }
    return value;
  };
}

/**
 * Decodes messages, but gives the previous result itself when the named fields hold the same bytes.
 * Comparing allocates nothing, and takes a fraction of the time.
 */
export function reusing<Value>(decoder: Message<Value>): (encoded: Buffer) => Value {
  const [reader, previous] = [new MessageReader(), new MessageReader()];
  let copy = Buffer.alloc(0);
  let value: Value | undefined;
  return (encoded) => {
    previous.pos = 0;
    if (
      value &&
      haveSameFields(decoder.fields, reader.at(encoded), encoded.length, previous, previous.length)
    )
      return value;
    value = reader.decode(encoded, decoder);
    if (copy.length < encoded.length) copy = Buffer.alloc(2 * encoded.length);
    previous.at(copy).length = encoded.copy(copy);
    return value;
  };
}

function haveSameFields(
  fields: (Field | undefined)[],
  a: MessageReader,
  aEnd: number,
  b: MessageReader,
  bEnd: number,
): boolean {
  for (;;) {
    const number = nextNamedField(fields, a, aEnd);
    if (number !== nextNamedField(fields, b, bEnd)) return false;
    if (number === 0) return true;
    const field = fields[number]!;
    const isSame =
      'fields' in field[1] && field[2] !== 'map'
        ? haveSameFields(field[1].fields, a, endOfValue(a), b, endOfValue(b))
        : haveSameValue(a, b);
    if (!isSame) return false;
  }
}

function nextNamedField(fields: (Field | undefined)[], reader: MessageReader, end: number): number {
  let number = reader.nextField(end);
  while (number !== 0 && !fields[number]) number = reader.nextField(end);
  return number;
}

function haveSameValue(a: MessageReader, b: MessageReader): boolean {
  let aAt = a.pos;
  let bAt = b.pos;
  a.skip(a.type);
  b.skip(b.type);
  const { buf: aBytes, pos: end } = a;
  const bBytes = b.buf;
  if (end - aAt !== b.pos - bAt || end > a.length) return false;
  while (aAt < end) if (aBytes[aAt++] !== bBytes[bAt++]) return false;
  return true;
}

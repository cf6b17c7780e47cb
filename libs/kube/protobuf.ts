// Decoders that read only the fields they name, into the objects that JSON would give.
import { PbfReader } from 'pbf';

/** Reads one value. Undefined stands for a value that JSON leaves out. */
export type Decoder<Value = unknown> = (reader: PbfReader) => Value;

type Field = [name: string, decode: Decoder, cardinality?: 'repeated' | 'map'];

export function decode<Value>(bytes: Buffer, decoder: MessageDecoder<Value>): Value {
  return decoder(new PbfReader(bytes), bytes.length);
}

function endOfValue(reader: PbfReader): number {
  const end = reader.readVarint() + reader.pos;
  if (!(end <= reader.length)) throw new Error('the protobuf message is cut short');
  return end;
}

/** Keeps empty text, as the items of a list and the values of a map must. */
export const text: Decoder<string> = (reader) => {
  const end = endOfValue(reader);
  const start = reader.pos;
  reader.pos = end;
  // Several times faster than the TextDecoder behind pbf's readString.
  return (reader.buf as Buffer).toString(undefined, start, end);
};

export const string: Decoder<string | undefined> = (reader) => text(reader) || undefined;
export const integer: Decoder<number | undefined> = (reader) => reader.readVarint(true) || undefined;
export const boolean: Decoder<true | undefined> = (reader) => reader.readBoolean() || undefined;

/** A view of the input, not a copy. */
export const bytes: Decoder<Buffer> = (reader) => {
  const end = endOfValue(reader);
  const start = reader.pos;
  reader.pos = end;
  return (reader.buf as Buffer).subarray(start, end);
};

export type MessageDecoder<Value> = (reader: PbfReader, end?: number) => Value;

export function message<Value = object>(fields: Record<number, Field>): MessageDecoder<Value> {
  const byNumber: (Field | undefined)[] = [];
  for (const [number, field] of Object.entries(fields)) byNumber[Number(number)] = field;

  return (reader, end = endOfValue(reader)) => {
    const result: Record<string, unknown> = {};
    for (let number; (number = reader.nextField(end));) {
      const field = byNumber[number];
      if (!field) continue;
      const name = field[0];
      if (field[2] === 'map') {
        readEntry(reader, field[1], (result[name] ??= {}) as Record<string, unknown>);
        continue;
      }
      const value = field[1](reader);
      if (field[2] === 'repeated') ((result[name] ??= []) as unknown[]).push(value);
      else if (value !== undefined) result[name] = value;
    }
    return result as Value;
  };
}

function readEntry(reader: PbfReader, decodeValue: Decoder, map: Record<string, unknown>): void {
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

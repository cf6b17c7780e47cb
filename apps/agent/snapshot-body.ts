import type { TransformOptions } from 'node:stream';
import { buffer } from 'node:stream/consumers';
import { pipeline } from 'node:stream/promises';
import { createGzip, type ZlibOptions } from 'node:zlib';
import type { SectionName } from '#domain/snapshot/sections.js';
import type { Report } from './section-store.js';

const CHUNK_LENGTH = 256 * 1024;
/** With a few chunks queued, gzip's thread works while the next ones are written. */
const GZIP: ZlibOptions & TransformOptions = { writableHighWaterMark: 8 * CHUNK_LENGTH };

type Sections = [name: SectionName, section: Report<unknown>['section']][];

export interface SnapshotBody {
  gzipped: Buffer;
  /** The length of each section's JSON. */
  lengths: Map<SectionName, number>;
}

/** A large cluster's JSON would double the agent's memory, so it is gzipped as it is written. */
export async function snapshotBody(head: object, sections: Sections): Promise<SnapshotBody> {
  const lengths = new Map<SectionName, number>();
  function* chunks(): Iterable<string> {
    let chunk = JSON.stringify(head).slice(0, -1);
    for (const [name, section] of sections) {
      let length = 0;
      for (const text of sectionJson(name, section)) {
        length += text.length;
        chunk += text;
        if (chunk.length < CHUNK_LENGTH) continue;
        yield chunk;
        chunk = '';
      }
      lengths.set(name, length);
    }
    yield `${chunk}}`;
  }
  return { gzipped: await pipeline(chunks(), createGzip(GZIP), buffer), lengths };
}

function* sectionJson(name: string, section: Report<unknown>['section']): Iterable<string> {
  if (!('itemTexts' in section)) {
    yield `,"${name}":${JSON.stringify(section)}`;
    return;
  }
  yield `,"${name}":{"digest":"${section.digest}","items":[`;
  let separator = '';
  for (const text of section.itemTexts) {
    yield separator + text;
    separator = ',';
  }
  yield ']}';
}

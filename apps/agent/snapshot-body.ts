import { buffer } from 'node:stream/consumers';
import { createGzip } from 'node:zlib';
import type { Report } from './section-store.js';

const PIECE_LENGTH = 64 * 1024;

type Sections = [name: string, section: Report<unknown>['section']][];

/**
 * The gzipped JSON of a snapshot. The sections are read before this returns, an item at a time: building a large
 * cluster's as one value and then one string would raise the agent's peak memory by a quarter.
 */
export function snapshotBody(head: object, sections: Sections): Promise<Buffer> {
  const gzip = createGzip();
  let piece = '';
  for (const text of spell(head, sections)) {
    piece += text;
    if (piece.length < PIECE_LENGTH) continue;
    gzip.write(piece);
    piece = '';
  }
  return buffer(gzip.end(piece));
}

function* spell(head: object, sections: Sections): Iterable<string> {
  yield JSON.stringify(head).slice(0, -1);
  for (const [name, section] of sections) {
    if (!('items' in section)) {
      yield `,"${name}":${JSON.stringify(section)}`;
      continue;
    }
    yield `,"${name}":{"digest":"${section.digest}","items":[`;
    let separator = '';
    for (const item of section.items) {
      yield separator + JSON.stringify(item);
      separator = ',';
    }
    yield ']}';
  }
  yield '}';
}

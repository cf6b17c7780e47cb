// What a handler can return besides a plain object. The AnswerSender sends them all.
import { mayHaveNamespaceRows, withinNamespaces } from '#domain/access/namespace-rows.js';
import type { Steps } from '#domain/steps.js';
import { TimeSlice } from '../time-slice.js';

const MEBIBYTE = 1024 * 1024;
const MAX_LIST_BYTES = 64 * MEBIBYTE;
export const CHUNK_LENGTH = 256 * 1024;
export const JSON_TYPE = 'application/json; charset=utf-8';

/** Takes out of some JSON what the caller may not see. Undefined if that is all of it. */
export type Screen = (json: string) => string | undefined;

/** JSON that has been serialised already, or that has a status or an ETag of its own. */
export class JsonAnswer {
  private hasRows?: boolean;

  constructor(
    readonly json: string,
    readonly etag?: string,
    readonly status?: number,
  ) {}

  /** Without other namespaces' rows. A cluster's answer is sent again and again, so it is searched only once. */
  within(namespaces: ReadonlySet<string>): JsonAnswer {
    if (!(this.hasRows ??= mayHaveNamespaceRows(this.json))) return this;
    return new JsonAnswer(withinNamespaces(this.json, namespaces) ?? '{}', this.etag, this.status);
  }

  /** The answer to a PUT. */
  static ofPut(isNew: boolean, json: string, etag?: string): JsonAnswer {
    return new JsonAnswer(json, etag, isNew ? 201 : 200);
  }
}

/** An answer that can be large. It is made chunk by chunk, with other requests served in between. */
export class LongAnswer {
  constructor(
    readonly contentType: string,
    /** `warnings` are about the request, such as a misspelt parameter. All JSON must pass through `screen`. */
    readonly chunks: (warnings: string[], screen?: Screen) => AsyncIterable<string>,
  ) {}
}

interface ListOptions<Item> {
  /** The answer's field that holds the list. `items` by default. */
  field?: string;
  items: Iterable<Item> | AsyncIterable<Item>;
  /** Leaves out the items for which it is false. Unlike a filter on `items`, it is run in slices. */
  selects?: (item: Item) => boolean;
  /** Called only for the items that are served, so costly work belongs here. `JSON.stringify` by default. */
  json?: (item: Item) => string | Steps<string>;
  /** The size of a page. By default, or with 0, there is no limit. */
  limit?: number;
  maxBytes?: number;
  /** The answer's other fields. `last` is the last item served, if more would follow. */
  rest?: (last?: Item) => { warnings?: string[]; [field: string]: unknown };
  /** How to get what did not fit into the answer, from `next` on. By default, with `continue`. */
  advice?: (next: Item) => string;
}

/** `{items: [...], ...rest}`. It ends with the item that reaches the size limit, and then warns. */
export function listAnswer<Item>(options: ListOptions<Item>): LongAnswer {
  const {
    field = 'items',
    items,
    selects,
    json = JSON.stringify,
    limit,
    maxBytes = MAX_LIST_BYTES,
    rest,
    advice,
  } = options;
  return new LongAnswer(JSON_TYPE, async function* (requestWarnings, screen = (text) => text) {
    const slice = new TimeSlice();
    const warnings = [...requestWarnings];
    let chunk = `{"${field}":[`;
    let [served, bytesBefore, hasMore] = [0, 0, false];
    let last: Item | undefined;
    for await (const item of items) {
      if (slice.isOver) await slice.next();
      if (selects && !selects(item)) continue;
      hasMore = served > 0 && (served === limit || bytesBefore >= maxBytes);
      if (hasMore) {
        const cut = `The answer reached ${maxBytes / MEBIBYTE} MiB, so it holds only the first ${served} ${field}.`;
        if (served !== limit) warnings.push(`${cut} ${advice?.(item) ?? 'Pass `continue` for the rest.'}`);
        break;
      }
      const made = json(item);
      const text = screen(typeof made === 'string' ? made : await slice.run(made));
      if (text === undefined) continue;
      chunk += (served++ > 0 ? ',' : '') + text;
      last = item;
      if (chunk.length >= CHUNK_LENGTH) {
        bytesBefore += Buffer.byteLength(chunk);
        yield chunk;
        chunk = '';
      }
    }
    const fields = rest?.(hasMore ? last : undefined);
    const all = [...warnings, ...(fields?.warnings ?? [])];
    const tail = screen(JSON.stringify({ ...fields, warnings: all.length > 0 ? all : undefined }))!;
    yield `${chunk}]${tail === '{}' ? '}' : `,${tail.slice(1)}`}`;
  });
}

/** A list that has nothing to show, and says why. */
export function emptyList(warning: string): LongAnswer {
  return listAnswer({ items: [], rest: () => ({ warnings: [warning] }) });
}

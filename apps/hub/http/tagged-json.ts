import { hash } from 'node:crypto';
import type { FastifyReply } from 'fastify';

/** A JSON answer with its ETag. The tag covers the ages too, so a 304 never hides a change in them. */
export class TaggedJson {
  readonly etag: string;

  constructor(
    readonly json: string,
    identity = json,
  ) {
    this.etag = `"${hash('sha1', identity, 'base64url')}"`;
  }

  /** `{items, ...rest}`, without serialising or hashing the items again. */
  static ofList(items: TaggedJson[], rest: { revision: string }): TaggedJson {
    const tail = JSON.stringify(rest).slice(1);
    const json = `{"items":[${items.map((item) => item.json).join(',')}],${tail}`;
    return new TaggedJson(json, items.map(({ etag }) => etag).join() + tail);
  }

  static of(value: unknown): TaggedJson {
    return new TaggedJson(JSON.stringify(value));
  }

  send(reply: FastifyReply): void {
    const held = reply.request.headers['if-none-match'];
    reply.header('etag', this.etag).header('cache-control', 'no-cache');
    if (held === '*' || held?.includes(this.etag)) void reply.status(304).send();
    else void reply.type('application/json; charset=utf-8').send(this.json);
  }
}

import { hash } from 'node:crypto';
import { JsonAnswer } from './answers.js';

/** A JSON answer with its ETag. The tag covers the ages too, so a 304 never hides a change in them. */
export class TaggedJson extends JsonAnswer {
  declare readonly etag: string;

  static of(value: unknown): TaggedJson {
    const json = JSON.stringify(value);
    return new TaggedJson(json, `"${hash('sha1', json, 'base64url')}"`);
  }
}

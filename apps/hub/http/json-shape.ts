import { HttpProblem } from './problem.js';

const MAX_DEPTH = 100;
const MAX_CONTAINERS = 4_000_000;
const MAX_VALUES = 8_000_000;

const [QUOTE, BACKSLASH, OPEN_ARRAY, CLOSE_ARRAY, OPEN_OBJECT, CLOSE_OBJECT, COMMA] = Buffer.from('"\\[]{},');

/** JSON.parse takes any nesting, and spends some twenty times the bytes of `[[],[],...]`. This looks first. */
export function checkJsonShape(bytes: Buffer): void {
  let depth = 0;
  let containers = 0;
  let values = 0;
  for (let at = 0; at < bytes.length; at++) {
    const byte = bytes[at];
    if (byte === QUOTE) {
      for (at++; at < bytes.length && bytes[at] !== QUOTE; at++) if (bytes[at] === BACKSLASH) at++;
    } else if (byte === OPEN_ARRAY || byte === OPEN_OBJECT) {
      if (++depth > MAX_DEPTH)
        throw new HttpProblem(400, `the body's nesting is deeper than ${MAX_DEPTH} levels`);
      if (++containers > MAX_CONTAINERS) {
        throw new HttpProblem(413, `the body has more than ${MAX_CONTAINERS} objects and arrays`);
      }
    } else if (byte === CLOSE_ARRAY || byte === CLOSE_OBJECT) {
      depth--;
    } else if (byte === COMMA && ++values > MAX_VALUES) {
      throw new HttpProblem(413, `the body has more than ${MAX_VALUES} values`);
    }
  }
}

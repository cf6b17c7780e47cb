// Runs on the request thread for a small body, and is the entry point of the threads that parse larger ones.
import { z } from 'zod';
import { parsedBy } from '#contracts/scalars.js';
import { snapshotSchema } from '#contracts/snapshot.js';
import { jsonText, parseJson, type RawBody } from '../http/json-body.js';
import { HttpProblem } from '../http/problem.js';
import { validated } from '../http/validation.pipe.js';
import { type PreparedSnapshot, prepareSnapshot } from './arrival.js';

const preparedSnapshot = z.compile(snapshotSchema.transform(parsedBy(prepareSnapshot)));

export interface ParseTask {
  body: RawBody;
  maxBytes: number;
}

/** Plain data, since an error loses its class between threads. Empty if the body is larger than `maxBytes`. */
export interface ParseResult {
  snapshot?: PreparedSnapshot;
  problem?: Pick<HttpProblem, 'status' | 'message' | 'extras'>;
}

export default function parseSnapshot({ body, maxBytes }: ParseTask): ParseResult {
  try {
    const parsed = parseWithin(body, maxBytes);
    return parsed ? { snapshot: validated(preparedSnapshot, parsed.value) } : {};
  } catch (error) {
    if (!(error instanceof HttpProblem)) throw error;
    const { status, message, extras } = error;
    return { problem: { status, message, extras } };
  }
}

/** A function of its own, so that the text can be freed before validation makes its copy. */
function parseWithin(body: RawBody, maxBytes: number): { value: unknown } | undefined {
  const text = jsonText(body, maxBytes);
  return text === undefined ? undefined : { value: parseJson(text) };
}

import { setTimeout as sleep } from 'node:timers/promises';

const PATIENCE_MS = 1000;

/** For callers that can do without the result, and must not wait out a database outage. */
export function ifPrompt<T>(work: Promise<T>): Promise<T | undefined> {
  return Promise.race([work.catch(() => undefined), sleep(PATIENCE_MS, undefined, { ref: false })]);
}

import { afterEach, expect, test, vi } from 'vitest';
import { ReadProgress } from './progress.js';

afterEach(() => vi.useRealTimers());

test.each([
  [true, ['\rRead 2MiB of 4MiB (50%)\x1b[K', '\r\x1b[K']],
  [false, ['Read 2MiB of 4MiB (50%)\n']],
])('progress shows only once reading is slow (terminal: %s)', (isTTY, expected) => {
  vi.useFakeTimers();
  const written: string[] = [];
  const progress = new ReadProgress(4 * 2 ** 20, { isTTY, write: (text) => written.push(text) });
  progress.advance(2 ** 20);
  vi.advanceTimersByTime(10_000);
  progress.advance(2 ** 20);
  progress.finish();
  expect(written).toEqual(expected);
});

import { expect, it } from 'vitest';
import { formatDuration, parseDuration } from './duration.js';

it.each([
  ['40s', 40_000, '40s'],
  ['90', 90_000, '1m30s'],
  ['1.5h', 5_400_000, '1h30m'],
  ['2d250ms', 172_800_250, '48h250ms'],
  ['0s', 0, '0s'],
])('reads %s as %i ms and writes it as %s', (text, milliseconds, spelled) => {
  expect([parseDuration(text), formatDuration(milliseconds)]).toEqual([milliseconds, spelled]);
});

it.each(['', 's', '-1s', '1 s', '1w', '4000d'])('refuses the duration %j', (text) => {
  expect(() => parseDuration(text)).toThrow(/duration/);
});

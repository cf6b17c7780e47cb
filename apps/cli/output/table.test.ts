import { afterEach, expect, test, vi } from 'vitest';
import { alignRows } from './table.js';

const { isTTY } = process.stdout;
afterEach(() => {
  process.stdout.isTTY = isTTY;
  vi.unstubAllEnvs();
});

test('a terminal gets colour that keeps the columns aligned, unless NO_COLOR is set', () => {
  const render = () =>
    alignRows([
      [{ text: 'hot', colour: 'red' }, 'a'],
      ['colder', undefined],
    ]);
  process.stdout.isTTY = true;
  vi.stubEnv('TERM', 'xterm');
  vi.stubEnv('NO_COLOR', '');
  expect(render()).toEqual(['\x1b[31mhot\x1b[39m      a', 'colder   -']);
  vi.stubEnv('NO_COLOR', '1');
  expect(render()).toEqual(['hot      a', 'colder   -']);
});

test("a member's text cannot steer the terminal or start a line", () => {
  expect(alignRows([['a\x1b[2Jb\nc']])).toEqual(['a [2Jb c']);
});

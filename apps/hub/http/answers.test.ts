import { expect, it } from 'vitest';
import { listAnswer, type LongAnswer } from './answers.js';

const MEBIBYTE = 1024 * 1024;

async function read(answer: LongAnswer, warnings: string[] = []) {
  let text = '';
  for await (const chunk of answer.chunks(warnings)) text += chunk;
  return JSON.parse(text) as { items: unknown[]; last?: unknown; warnings?: string[] };
}

it('names the last item of a page only if more follow', async () => {
  const page = (items: number[], limit?: number) =>
    read(listAnswer({ items, limit, rest: (last) => ({ last }) }));
  expect(await page([0, 1], 1)).toEqual({ items: [0], last: 0 });
  expect(await page([0, 1], 2)).toEqual({ items: [0, 1] });
  expect(await page([0, 1], 0)).toEqual({ items: [0, 1] });
  expect(await page([])).toEqual({ items: [] });
});

it('ends a list at its size limit, and says so beside the other warnings', async () => {
  const answer = listAnswer({
    items: [...'abcdef'],
    json: (item) => JSON.stringify(item.repeat(MEBIBYTE)),
    maxBytes: 2 * MEBIBYTE,
    rest: (last) => ({ last, warnings: ['of the list'] }),
    advice: (next) => `Next is ${next}.`,
  });
  const { items, ...rest } = await read(answer, ['of the request']);
  expect(items).toHaveLength(2);
  expect(rest).toEqual({
    last: 'b',
    warnings: [
      'of the request',
      'The answer reached 2 MiB, so it holds only the first 2 items. Next is c.',
      'of the list',
    ],
  });
});

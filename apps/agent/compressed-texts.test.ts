import { expect, it } from 'vitest';
import { CompressedTexts, type TextOwner } from './compressed-texts.js';

it('gives back each text from plain and deflated blocks, also after most have been deleted', () => {
  const texts = new CompressedTexts<TextOwner & { text: string }>(2);
  const owners = Array.from({ length: 400 }, (_, index) => ({
    text: `é${index}`.padEnd(1000, 'x'),
    position: 0,
  }));
  for (const owner of owners) texts.add(owner, owner.text);
  const forms = (owners as TextOwner[]).map(({ block }) => typeof block!.content);
  expect([forms[0], forms[200]]).toEqual(['object', 'string']);

  const kept = owners.filter((_, index) => index % 3 === 0);
  for (const owner of owners) if (!kept.includes(owner)) texts.delete(owner);
  expect(kept.map((owner) => texts.get(owner))).toEqual(kept.map(({ text }) => text));
  expect([...texts.withEndings(({ text }) => text.slice(0, 4))].sort()).toEqual(
    kept.map(({ text }) => text.slice(0, -1) + text.slice(0, 4)).sort(),
  );
});

import fc from 'fast-check';
import { expect, it } from 'vitest';
import { snapshotSchema } from '#contracts/snapshot.js';
import { receive } from '#domain/snapshot/inbox.js';
import { InvalidInput } from '#domain/invalid-input.js';
import { decodePiece, type EncodedPiece } from '#domain/snapshot/stored-delta.js';
import { type StoredPiece, summarise } from '#domain/summary/summarise.js';
import { recordedCase } from '../../../test/support/recorded-cases.js';
import { prepareSnapshot } from './arrival.js';

function places(value: unknown): [holder: Record<string, unknown>, key: string][] {
  if (value === null || typeof value !== 'object') return [];
  return Object.entries(value).flatMap(([key, inner]) => [
    [value as Record<string, unknown>, key],
    ...places(inner),
  ]);
}

it('lets through no damaged snapshot that a worker cannot summarise', () => {
  const { nodes, pods } = recordedCase('mixed-20');
  const junk = fc.oneof(
    fc.jsonValue({ maxDepth: 2 }),
    fc.constantFrom('1e64', '-1', '__proto__', 1e300, [], {}, null),
  );
  const outcomes = new Set<string>();

  const property = fc.property(
    fc.nat(100),
    fc.array(fc.tuple(fc.nat(10_000), junk), { maxLength: 4 }),
    (first, damage) => {
      const body = structuredClone({
        nodes: { items: nodes.items.slice(0, 2) },
        pods: { items: pods.items.slice(first, first + 2) },
      });
      for (const [index, value] of damage) {
        const all = places(body);
        const [holder, key] = all[index % all.length]!;
        holder[key] = structuredClone(value);
      }
      const parsed = snapshotSchema.safeParse(body);
      if (!parsed.success) return void outcomes.add('refused');

      let prepared;
      try {
        prepared = prepareSnapshot(parsed.data);
      } catch (error) {
        return void expect(error).toBeInstanceOf(InvalidInput);
      }
      const verdict = receive(undefined, prepared.arrival, 0, { readyAfterMs: 0, staleAfterMs: 1 });
      if (verdict.outcome !== 'accepted') return;
      const pieces = Array.from(prepared.pieces, ([section, json]): StoredPiece => ({
        section,
        version: 1,
        piece: decodePiece(JSON.parse(json) as EncodedPiece),
      }));
      const { figures } = summarise({ inbox: verdict.inbox, summarisedVersion: 0, pieces });
      expect(JSON.stringify(figures)).not.toMatch(/NaN|"-\d|undefined/);
      outcomes.add('summarised');
    },
  );
  fc.assert(property, { seed: 7, numRuns: 1000 });
  expect([...outcomes].sort()).toEqual(['refused', 'summarised']);
});

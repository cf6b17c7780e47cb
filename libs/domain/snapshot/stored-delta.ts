// The stored form of a piece of a section. Pod groups name their nodes by position in a list: the names are
// most of a snapshot's bytes, and a worker reads them again at every change.
import { getOrCreate } from '../lookup.js';
import type { SectionItems, SectionName, SectionDelta } from './sections.js';

type Piece = SectionDelta<SectionItems[SectionName]>;

export interface EncodedPiece {
  /** A pod group's `counts` is flat here: a position in `nodeNames`, a count, a position, a count... */
  items: (object & { counts?: number[] })[];
  removed?: string[];
  nodeNames: string[];
}

export function encodePiece({ items, removed }: Piece): EncodedPiece {
  const nodeNames: string[] = [];
  const positions = new Map<string, number>();
  return {
    items: items.map((item) => {
      if (!('counts' in item)) return item;
      const counts: number[] = [];
      for (const [name, count] of item.counts) {
        counts.push(
          getOrCreate(positions, name, () => nodeNames.push(name) - 1),
          count,
        );
      }
      return { ...item, counts };
    }),
    removed,
    nodeNames,
  };
}

export function decodePiece({ items, removed, nodeNames }: EncodedPiece): Piece {
  const decoded = items.map((item) => {
    if (!item.counts) return item;
    const counts: [string, number][] = [];
    for (let at = 0; at < item.counts.length; at += 2)
      counts.push([nodeNames[item.counts[at]!]!, item.counts[at + 1]!]);
    return { ...item, counts };
  });
  return { items: decoded as Piece['items'], removed };
}

import { quoted } from '#domain/invalid-input.js';
import { UsageError } from '../exit-codes.js';
import { applicationSets } from './application-sets.js';
import { audit } from './audit.js';
import { clusters } from './clusters.js';
import { history } from './history.js';
import type { Kind } from './kind.js';
import { nodeGroups } from './node-groups.js';
import { nodePools } from './node-pools.js';
import { nodes } from './nodes.js';
import { pending } from './pending.js';
import { reservations } from './reservations.js';
import { tokens } from './tokens.js';
import { usage } from './usage.js';

export const KINDS: Kind[] = [
  clusters,
  nodes,
  nodeGroups,
  nodePools,
  usage,
  pending,
  history,
  reservations,
  applicationSets,
  tokens,
  audit,
];

export function kindNames(kinds: Kind[]): string {
  return kinds.map(({ plural }) => plural).join(', ');
}

/** Reads `KIND NAME...`, or `KIND/NAME...` as `-o name` prints it. */
export function parseTarget(words: string[], kinds: Kind[] = KINDS): { kind: Kind; names: string[] } {
  const kindOf = (word: string): Kind => {
    const spelled = word.split('/')[0]!.toLowerCase();
    const kind = kinds.find(({ singular, plural, shortNames = [] }) =>
      [singular, plural, ...shortNames].includes(spelled),
    );
    if (!kind) throw new UsageError(`expected a kind (${kindNames(kinds)}), not ${quoted(word)}`);
    return kind;
  };
  const [first = '', ...rest] = words;
  const kind = kindOf(first);
  if (first.includes('/') && words.some((word) => kindOf(word) !== kind)) {
    throw new UsageError('name one kind at a time');
  }
  const names = first.includes('/') ? words.map((word) => word.slice(word.indexOf('/') + 1)) : rest;
  if (names.includes('')) throw new UsageError('a name must not be empty');
  return { kind, names };
}

/** The names in `cluster NAME...`. Throws if there is none. */
export function clusterNames(words: string[]): string[] {
  const { names } = parseTarget(words, [clusters]);
  if (names.length === 0) throw new UsageError('name a cluster');
  return names;
}

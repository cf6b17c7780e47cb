import { Injectable } from '@nestjs/common';
import type { ApplicationSet } from '#contracts/application-set.js';
import type { ChoiceRecord } from '#store/repositories/application-sets.js';
import { Store } from '#store/store.js';
import type { Asker } from '../auth/caller.js';
import { listAnswer, type LongAnswer } from '../http/answers.js';
import { HttpProblem } from '../http/problem.js';
import { ownerOf, teamOf } from './owner.js';

/** Lists and forgets what the generator has remembered: a caller its own, and an admin anybody's. */
@Injectable()
export class ChoicesService {
  constructor(private readonly store: Store) {}

  async list(asker: Asker): Promise<LongAnswer> {
    const { caller } = asker;
    return listAnswer({
      items: await this.store.applicationSets.list(caller.role === 'admin' ? undefined : ownerOf(caller)),
      json: (set) => JSON.stringify(describe(set, asker)),
      advice: () => "Ask with a team's token for its own.",
    });
  }

  async forget({ caller }: Asker, idOrName: string): Promise<void> {
    const whose = { owner: ownerOf(caller), anyId: caller.role === 'admin' };
    if (await this.store.applicationSets.forget(idOrName, whose, caller)) return;
    const hint = whose.anyId ? "; another's is forgotten by its id" : '';
    throw new HttpProblem(404, `no choice of yours has the name or id "${idOrName}"${hint}`);
  }
}

function describe(
  { id, owner, name, key, choice, changedAt, polledAt }: ChoiceRecord,
  { caller, fleet }: Asker,
): ApplicationSet {
  const { shares, askedBy, warnings } = choice;
  const clusters = fleet.isConfined ? shares.filter(({ cluster }) => fleet.find(cluster)) : shares;
  // They were written for the scope that the last caller had then.
  const showsWarnings = !fleet.isConfined || (askedBy === caller.id && clusters.length === shares.length);
  return {
    id,
    name,
    key: key || undefined,
    team: teamOf(owner),
    askedBy,
    clusters,
    changedAt: changedAt.toISOString(),
    polledAt: polledAt.toISOString(),
    warnings: showsWarnings ? warnings : undefined,
  };
}

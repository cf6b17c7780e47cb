import { randomUUID } from 'node:crypto';
import { Injectable } from '@nestjs/common';
import type { GeneratorAnswer, ParsedGeneratorRequest } from '#contracts/application-set.js';
import type { Placement } from '#contracts/placement.js';
import { canonicalJson, sortedBy } from '#domain/ordering.js';
import { countOf, FOR_EVER, isDownFor, whyUnsafe } from '#domain/placement/remembered.js';
import type { ChoiceRecord } from '#store/repositories/application-sets.js';
import { Store } from '#store/store.js';
import type { Asker } from '../auth/caller.js';
import { CacheSync } from '../fleet/cache-sync.js';
import { HttpProblem } from '../http/problem.js';
import { PlacementsService } from '../placements/placements.service.js';
import type { FleetView } from '../scope/fleet-view.js';
import { ownerOf, teamOf } from './owner.js';

const MAX_ATTEMPTS = 10;
const MAX_SETS_OF_AN_OWNER = 10_000;
const MAX_KEPT_WARNINGS = 20;
const OLD_WEIGHTS =
  'The weights have been edited, which moves no replica that runs. To divide anew, forget the choice.';

/** Answers Argo CD's polls. Argo CD deletes what an answer omits, so every answer starts from the stored one before. */
@Injectable()
export class GeneratorService {
  private readonly startedAt = Date.now();

  constructor(
    private readonly store: Store,
    private readonly sync: CacheSync,
    private readonly placements: PlacementsService,
  ) {}

  async generate(
    { caller, fleet }: Asker,
    request: ParsedGeneratorRequest,
    parametersHash: string,
  ): Promise<GeneratorAnswer> {
    const [sets, owner, { name, key }] = [this.store.applicationSets, ownerOf(caller), request];
    for (let attempt = 0; attempt < MAX_ATTEMPTS; attempt++) {
      const named = await sets.named(name, key);
      const own = named.find((set) => set.owner === owner);
      // A token without a team that is replaced, or given a team, would otherwise place a running application anew.
      const before = own ?? named.find((set) => !teamOf(set.owner) && set.parametersHash === parametersHash);
      if (!own?.parametersHash && (await sets.count(owner)) >= MAX_SETS_OF_AN_OWNER)
        throw new HttpProblem(
          429,
          `the hub remembers ${MAX_SETS_OF_AN_OWNER} of your choices already: forget some`,
        );
      // After reading the choice, so that this process knows every cluster in it.
      await this.sync.catchUp();

      const placement = await this.place(fleet, request, before?.choice);
      const weights = before?.choice.shares.length ? before.choice.weights : request.weights;
      if (canonicalJson(weights) !== canonicalJson(request.weights))
        (placement.warnings ??= []).push(OLD_WEIGHTS);
      const answer = answerOf(placement, fleet);
      const shares = answer.output.parameters.map(({ cluster, replicas, copies }) => ({
        cluster,
        replicas,
        copies,
      }));
      const polledAt = new Date();
      const next: ChoiceRecord = {
        id: own?.id ?? randomUUID(),
        owner,
        name,
        key,
        version: (own?.version ?? 0) + 1,
        parametersHash,
        choice: {
          shares,
          weights,
          apiKinds: request.apiKinds,
          askedBy: caller.id,
          warnings: answer.warnings?.slice(0, MAX_KEPT_WARNINGS),
        },
        changedAt:
          own && canonicalJson(own.choice.shares) === canonicalJson(shares) ? own.changedAt : polledAt,
        polledAt,
      };
      if (await sets.save(next, caller)) return answer;
    }
    throw new HttpProblem(503, 'this ApplicationSet is being polled many times at once', {
      retryAfterSeconds: 1,
    });
  }

  private async place(
    fleet: FleetView,
    request: ParsedGeneratorRequest,
    { shares = [], apiKinds }: Partial<ChoiceRecord['choice']> = {},
  ): Promise<Placement> {
    const now = Date.now();
    const { replaceAfterSeconds = FOR_EVER } = request;
    const staying = shares.flatMap((share) => {
      const cluster = fleet.find(share.cluster)?.candidate(now);
      return cluster && !isDownFor(replaceAfterSeconds, cluster, this.startedAt, now)
        ? { cluster, share }
        : [];
    });
    const current = Object.fromEntries(staying.map(({ share }) => [share.cluster, countOf(share, request)]));
    const query = { ...request, current, tolerationSeconds: FOR_EVER, holdsOn: true };
    const placement = await this.placements.place(fleet, query);
    const fault = whyUnsafe(placement, query, { kept: staying.map(({ cluster }) => cluster), apiKinds }, now);
    if (fault) throw new HttpProblem(409, `no Application is changed, since ${fault}`);
    return placement;
  }
}

function answerOf({ selected, warnings = [] }: Placement, fleet: FleetView): GeneratorAnswer {
  const parameters = sortedBy(selected, ({ name }) => name).map((each) => {
    const { name, replicas, copies, nodeAffinity, notEvaluated, stale, observationTime } = each;
    const { labels } = fleet.get(name).record;
    return { cluster: name, labels, replicas, copies, nodeAffinity, notEvaluated, stale, observationTime };
  });
  const all = [
    ...warnings,
    ...selected.flatMap(({ name, tolerated }) =>
      tolerated ? `${name} is kept, although ${tolerated.reasons.join(' and ')}` : [],
    ),
    ...selected.flatMap(({ name, notEvaluated = [] }) =>
      notEvaluated.map((note) => `${name}: not evaluated: ${note}`),
    ),
  ];
  return { output: { parameters }, warnings: all.length > 0 ? all : undefined };
}

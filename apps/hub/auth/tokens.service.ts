import { randomUUID } from 'node:crypto';
import { Injectable } from '@nestjs/common';
import type { z } from 'zod';
import type { Identity, IssuedToken, Token, TokenList, tokenRequestSchema } from '#contracts/token.js';
import { scopeIn } from '#domain/access/scope.js';
import { InvalidInput } from '#domain/invalid-input.js';
import { sortedBy } from '#domain/ordering.js';
import { Store } from '#store/store.js';
import type { TokenRecord } from '#store/repositories/tokens.js';
import { FleetCache } from '../fleet/fleet-cache.js';
import { CacheSync } from '../fleet/cache-sync.js';
import { HttpProblem } from '../http/problem.js';
import type { Caller } from './caller.js';
import { hashOf, newSecret } from './secret.js';
import { TokenUses } from './token-uses.js';

export type TokenRequest = z.output<typeof tokenRequestSchema>;

@Injectable()
export class TokensService {
  constructor(
    private readonly store: Store,
    private readonly fleet: FleetCache,
    private readonly sync: CacheSync,
    private readonly uses: TokenUses,
  ) {}

  async issue(
    { role, cluster, expiresAt, description, ...scope }: TokenRequest,
    by: Caller,
  ): Promise<IssuedToken> {
    const token = newSecret();
    const record: TokenRecord = {
      id: randomUUID(),
      hash: hashOf(token),
      role,
      cluster: cluster ?? null,
      description: description ?? null,
      scope: scopeIn(scope),
      createdAt: new Date(),
      expiresAt: expiresAt ? new Date(expiresAt) : null,
    };
    if (record.expiresAt && record.expiresAt <= record.createdAt)
      throw new InvalidInput('is in the past', 'expiresAt');
    if (!(await this.store.tokens.create(record, by))) throw HttpProblem.unknownCluster(cluster ?? '');
    await this.sync.tryCatchUp();
    return { ...describe(record), token };
  }

  async list(): Promise<TokenList> {
    const uses = await this.uses.all();
    const tokens = Array.from(this.fleet.tokensByHash.values(), (record) => ({
      ...describe(record),
      lastUsedAt: uses?.get(record.id)?.toISOString(),
    }));
    return {
      items: sortedBy(tokens, ({ createdAt, id }) => createdAt + id),
      warnings: uses
        ? undefined
        : ['When each was last used is not known, since the database does not answer.'],
    };
  }

  async revoke(id: string, by: Caller): Promise<void> {
    if (!(await this.store.tokens.remove(id, by)))
      throw new HttpProblem(404, `there is no token with the id "${id}"`);
    await this.sync.catchUp();
  }
}

export function identityOf({ id, role, description, scope, expiresAt }: Caller): Identity {
  return { id, role, description: description ?? undefined, ...scope, expiresAt: expiresAt?.toISOString() };
}

function describe(record: TokenRecord): Token {
  return {
    ...identityOf(record),
    cluster: record.cluster ?? undefined,
    createdAt: record.createdAt.toISOString(),
  };
}

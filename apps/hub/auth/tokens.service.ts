import { randomUUID } from 'node:crypto';
import { Injectable } from '@nestjs/common';
import type { z } from 'zod';
import type { IssuedToken, Token, TokenList, tokenRequestSchema } from '#contracts/token.js';
import { InvalidInput } from '#domain/invalid-input.js';
import { sortedBy } from '#domain/ordering.js';
import { Store } from '#store/store.js';
import type { TokenRecord } from '#store/repositories/tokens.js';
import { FleetCache } from '../fleet/fleet-cache.js';
import { CacheSync } from '../fleet/cache-sync.js';
import { HttpProblem } from '../http/problem.js';
import { Log } from '../log.js';
import { hashOf, newSecret } from './secret.js';

export type TokenRequest = z.output<typeof tokenRequestSchema>;

@Injectable()
export class TokensService {
  constructor(
    private readonly store: Store,
    private readonly fleet: FleetCache,
    private readonly sync: CacheSync,
    private readonly log: Log,
  ) {}

  async issue({ role, cluster, expiresAt, description }: TokenRequest): Promise<IssuedToken> {
    const token = newSecret();
    const record: TokenRecord = {
      id: randomUUID(),
      hash: hashOf(token),
      role,
      cluster: cluster ?? null,
      description: description ?? null,
      createdAt: new Date(),
      expiresAt: expiresAt ? new Date(expiresAt) : null,
    };
    if (record.expiresAt && record.expiresAt <= record.createdAt)
      throw new InvalidInput('is in the past', 'expiresAt');
    if (!(await this.store.tokens.create(record))) throw HttpProblem.unknownCluster(cluster ?? '');
    this.log.logger.info({ tokenId: record.id, role, cluster }, 'token issued');
    await this.sync.tryCatchUp();
    return { ...describe(record), token };
  }

  list(): TokenList {
    const tokens = Array.from(this.fleet.tokensByHash.values(), describe);
    return { items: sortedBy(tokens, ({ createdAt, id }) => createdAt + id) };
  }

  async revoke(id: string): Promise<void> {
    if (!(await this.store.tokens.remove(id)))
      throw new HttpProblem(404, `there is no token with the id "${id}"`);
    this.log.logger.info({ tokenId: id }, 'token revoked');
    await this.sync.catchUp();
  }
}

function describe({ id, role, cluster, description, createdAt, expiresAt }: TokenRecord): Token {
  return {
    id,
    role,
    cluster: cluster ?? undefined,
    description: description ?? undefined,
    createdAt: createdAt.toISOString(),
    expiresAt: expiresAt?.toISOString(),
  };
}

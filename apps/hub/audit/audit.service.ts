import { Injectable } from '@nestjs/common';
import { z } from 'zod';
import type { auditQuery } from '#contracts/audit.js';
import { actionsLike } from '#domain/access/audit.js';
import { Store } from '#store/store.js';
import { listAnswer, type LongAnswer } from '../http/answers.js';
import { decodeContinue, encodeContinue } from '../http/paging.js';
import { Log } from '../log.js';

export type AuditQuery = z.output<typeof auditQuery>;

/** Reads the audit trail, and repeats in the log what this process adds to it. */
@Injectable()
export class AuditService {
  constructor(
    private readonly store: Store,
    log: Log,
  ) {
    store.audit.events.on('recorded', ({ time, ...entry }) => log.logger.info(entry, 'audit'));
  }

  async list({ action, since, limit, continue: token, ...filter }: AuditQuery): Promise<LongAnswer> {
    const entries = await this.store.audit.list({
      ...filter,
      actions: action === undefined ? undefined : actionsLike(action),
      since: since === undefined ? undefined : new Date(Math.max(0, since)),
      before: decodeContinue(token, z.int()),
      limit: limit + 1,
    });
    return listAnswer({
      items: entries,
      limit,
      json: ({ id, ...entry }) => JSON.stringify(entry),
      rest: (last) => ({ continue: last && encodeContinue(last.id) }),
    });
  }
}

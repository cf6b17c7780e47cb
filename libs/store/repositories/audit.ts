import { EventEmitter } from 'node:events';
import type { AuditEvent } from '#domain/access/audit.js';
import type { Scope } from '#domain/access/scope.js';
import type { Database, Query } from '../database.js';

/** Who makes a change. */
export interface Actor {
  id: string;
  description?: string | null;
  scope?: Scope | null;
}

export interface AuditRecord extends AuditEvent {
  time: Date;
  actor: string;
  actorDescription?: string;
}

export interface AuditFilter extends Partial<Record<'actor' | 'target' | 'team' | 'cluster', string>> {
  actions?: string[];
  since?: Date;
  /** Only entries with a lower id. */
  before?: number;
  limit: number;
}

export type RecordEvent = (event: AuditEvent) => void;

const REMOVED_AT_ONCE = 10_000;

const INSERT = `
  INSERT INTO audit_entries (time, actor, actor_description, team, action, target, cluster, details)
  SELECT $1, $2, $3, * FROM unnest($4::text[], $5::text[], $6::text[], $7::text[], $8::json[])`;

const REMOVE_OLD = `
  DELETE FROM audit_entries WHERE id IN (SELECT id FROM audit_entries WHERE time < $1 LIMIT ${REMOVED_AT_ONCE})
  RETURNING 1`;

export class AuditTrail {
  /** `recorded` follows the commit of each entry that this process writes. */
  readonly events = new EventEmitter<{ recorded: [AuditRecord] }>();

  constructor(private readonly database: Database) {}

  /** A transaction. What `work` records is committed with its writes, or not at all. */
  async change<T>(by: Actor, work: (query: Query, record: RecordEvent) => Promise<T>): Promise<T> {
    const events: AuditEvent[] = [];
    const who = { actor: by.id, actorDescription: by.description ?? undefined };
    let time: Date;
    const result = await this.database.transaction('', async (query) => {
      const done = await work(query, (event) =>
        events.push({ ...event, team: event.team ?? by.scope?.team }),
      );
      time = new Date();
      if (events.length === 0) return done;
      const columns = (['team', 'action', 'target', 'cluster'] as const).map((field) =>
        events.map((event) => event[field]),
      );
      const details = events.map((event) => JSON.stringify(event.details));
      await query(INSERT, [time, who.actor, who.actorDescription, ...columns, details]);
      return done;
    });
    for (const event of events) this.events.emit('recorded', { time: time!, ...who, ...event });
    return result;
  }

  /** Newest first. */
  async list({
    actor,
    actions,
    target,
    team,
    cluster,
    since,
    before,
    limit,
  }: AuditFilter): Promise<(AuditRecord & { id: number })[]> {
    const tests = Object.entries({
      '(actor = ? OR actor_description = ?)': actor,
      'action = ANY (?)': actions,
      'target = ?': target,
      'team = ?': team,
      'cluster = ?': cluster,
      'time >= ?': since,
      'id < ?': before,
    }).filter(([, value]) => value !== undefined);
    const where = ['true', ...tests.map(([test], index) => test.replaceAll('?', () => `$${index + 2}`))];
    const rows = await this.database.query<object>(
      `SELECT id, time, actor, actor_description AS "actorDescription", team, action, target, cluster, details
       FROM audit_entries WHERE ${where.join(' AND ')} ORDER BY id DESC LIMIT $1`,
      [limit, ...tests.map(([, value]) => value)],
    );
    return rows.map(
      (row) =>
        Object.fromEntries(Object.entries(row).filter(([, value]) => value !== null)) as AuditRecord & {
          id: number;
        },
    );
  }

  async removeBefore(time: Date): Promise<void> {
    while ((await this.database.query(REMOVE_OLD, [time])).length === REMOVED_AT_ONCE);
  }
}

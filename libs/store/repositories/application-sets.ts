import type { AuditEvent } from '#domain/access/audit.js';
import type { Share } from '#domain/placement/remembered.js';
import type { Database } from '../database.js';
import type { Actor, AuditTrail } from './audit.js';

/** The clusters that one generator of an ApplicationSet was last given. */
export interface ChoiceRecord {
  id: string;
  owner: string;
  name: string;
  key: string;
  /** Counts writes, from 1. */
  version: number;
  parametersHash: string;
  choice: {
    shares: Share[];
    /** As they were for the first answer. */
    weights?: Record<string, number>;
    apiKinds?: string[];
    askedBy: string;
    warnings?: string[];
  };
  changedAt: Date;
  polledAt: Date;
}

const COLUMNS = `
  id, owner, name, key, version, parameters_hash AS "parametersHash", choice, changed_at AS "changedAt", polled_at AS "polledAt"`;

const CREATE = `
  INSERT INTO application_sets (id, version, parameters_hash, choice, changed_at, polled_at, owner, name, key)
  VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9) ON CONFLICT DO NOTHING RETURNING id`;

const UPDATE = `
  UPDATE application_sets SET (version, parameters_hash, choice, changed_at, polled_at) = ($2, $3, $4, $5, $6)
  WHERE id = $1 AND version = $2 - 1 RETURNING id`;

// The row stays for a while with no hash and no shares, so that its owner does not take over another's choice instead.
const FORGET = `
  UPDATE application_sets SET (version, parameters_hash, choice, changed_at) = (version + 1, '', '{"shares": []}', $4)
  WHERE parameters_hash <> '' AND ((id = $1 AND ($3 OR owner = $2)) OR (name = $1 AND owner = $2)) RETURNING ${COLUMNS}`;

export class ApplicationSetRepository {
  constructor(
    private readonly database: Database,
    private readonly audit: AuditTrail,
  ) {}

  /** Of every owner, the last polled first. Forgotten ones are among them, without shares. */
  named(name: string, key: string): Promise<ChoiceRecord[]> {
    const text = `SELECT ${COLUMNS} FROM application_sets WHERE name = $1 AND key = $2 ORDER BY polled_at DESC`;
    return this.database.query(text, [name, key]);
  }

  /** One owner's, or else all. */
  list(owner?: string): Promise<ChoiceRecord[]> {
    const text = `SELECT ${COLUMNS} FROM application_sets
      WHERE parameters_hash <> '' AND ($1::text IS NULL OR owner = $1) ORDER BY name, key, owner`;
    return this.database.query(text, [owner]);
  }

  async count(owner: string): Promise<number> {
    const text = "SELECT count(*) FROM application_sets WHERE owner = $1 AND parameters_hash <> ''";
    return (await this.database.query<{ count: number }>(text, [owner]))[0]!.count;
  }

  /** False if the version before it is no longer the stored one. */
  save(set: ChoiceRecord, by: Actor): Promise<boolean> {
    const { id, version, parametersHash, choice, changedAt, polledAt, owner, name, key } = set;
    const values = [id, version, parametersHash, JSON.stringify(choice), changedAt, polledAt];
    return this.audit.change(by, async (query, record) => {
      const saved = await (version === 1
        ? query(CREATE, [...values, owner, name, key])
        : query(UPDATE, values));
      if (saved.length > 0 && changedAt.getTime() === polledAt.getTime()) record(eventOf('update', set));
      return saved.length > 0;
    });
  }

  /** The owner's with this id or name. With `anyId`, also another's with this id. False if there is none. */
  forget(idOrName: string, { owner, anyId }: { owner: string; anyId: boolean }, by: Actor): Promise<boolean> {
    return this.audit.change(by, async (query, record) => {
      const forgotten = await query<ChoiceRecord>(FORGET, [idOrName, owner, anyId, new Date()]);
      for (const set of forgotten) record(eventOf('forget', set));
      return forgotten.length > 0;
    });
  }

  async removeForgotten(before: Date): Promise<void> {
    await this.database.query("DELETE FROM application_sets WHERE parameters_hash = '' AND changed_at < $1", [
      before,
    ]);
  }
}

function eventOf(verb: 'update' | 'forget', { id, name, key, choice }: ChoiceRecord): AuditEvent {
  const details = { id, key: key || undefined, clusters: verb === 'update' ? choice.shares : undefined };
  return { action: `application-set.${verb}`, target: `application-set/${name}`, details };
}

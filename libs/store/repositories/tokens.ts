import type { AuditEvent } from '#domain/access/audit.js';
import type { Scope } from '#domain/access/scope.js';
import type { Role } from '#domain/roles.js';
import type { Database } from '../database.js';
import { isMissingReference } from '../errors.js';
import type { Actor, AuditTrail } from './audit.js';

export interface TokenRecord {
  id: string;
  hash: string;
  role: Role;
  cluster: string | null;
  description: string | null;
  scope: Scope | null;
  createdAt: Date;
  expiresAt: Date | null;
}

/** In front of a scoped token's hash. A hub from before scopes then refuses the token, rather than show it everything. */
const SCOPED = 'scoped:';

export const TOKENS_BY_ID = `
  SELECT t.id, replace(t.hash, '${SCOPED}', '') AS hash, t.role, c.name AS cluster, t.description, t.scope,
    t.created_at AS "createdAt", t.expires_at AS "expiresAt"
  FROM tokens t LEFT JOIN clusters c ON c.id = t.cluster_id
  WHERE t.id = ANY ($1)`;

const INSERT = `
  INSERT INTO tokens (id, hash, role, cluster_id, description, scope, created_at, expires_at)
  SELECT $1, $2, $3, c.id, $5, $6, $7, $8 FROM (SELECT) AS one LEFT JOIN clusters c ON c.name = $4
  WHERE $4 IS NULL OR c.id IS NOT NULL
  RETURNING id`;

const RECORD_USES = `
  INSERT INTO token_uses
  SELECT id, time FROM unnest($1::text[], $2::timestamptz[]) AS used (id, time) JOIN tokens USING (id) ORDER BY id
  ON CONFLICT (token_id) DO UPDATE SET used_at = greatest(token_uses.used_at, excluded.used_at)`;

export class TokenRepository {
  constructor(
    private readonly database: Database,
    private readonly audit: AuditTrail,
  ) {}

  /** False if the token's cluster is not registered. */
  async create(token: TokenRecord, by: Actor): Promise<boolean> {
    const { id, hash, role, cluster, description, scope, createdAt, expiresAt } = token;
    const values = [
      id,
      scope ? SCOPED + hash : hash,
      role,
      cluster,
      description,
      scope,
      createdAt,
      expiresAt,
    ];
    try {
      return await this.audit.change(by, async (query, record) => {
        if ((await query(INSERT, values)).length === 0) return false;
        record({ action: 'token.create', ...about(token) });
        return true;
      });
    } catch (error) {
      if (isMissingReference(error)) return false;
      throw error;
    }
  }

  remove(id: string, by: Actor): Promise<boolean> {
    return this.audit.change(by, async (query, record) => {
      const [token] = await query<TokenRecord>(TOKENS_BY_ID, [[id]]);
      if (!token || (await query('DELETE FROM tokens WHERE id = $1 RETURNING id', [id])).length === 0)
        return false;
      record({ action: 'token.revoke', ...about(token) });
      return true;
    });
  }

  /** By id. */
  async recordUses(times: ReadonlyMap<string, Date>): Promise<void> {
    await this.database.query(RECORD_USES, [[...times.keys()], [...times.values()]]);
  }

  async lastUses(): Promise<Map<string, Date>> {
    const rows = await this.database.query<{ id: string; time: Date }>(
      'SELECT token_id AS id, used_at AS time FROM token_uses',
    );
    return new Map(rows.map(({ id, time }) => [id, time]));
  }
}

function about({
  id,
  role,
  cluster,
  description,
  scope,
  expiresAt,
}: TokenRecord): Omit<AuditEvent, 'action'> {
  const details = {
    role,
    description: description ?? undefined,
    ...scope,
    expiresAt: expiresAt ?? undefined,
  };
  return { target: `token/${id}`, cluster: cluster ?? undefined, team: scope?.team, details };
}

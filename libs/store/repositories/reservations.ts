import type { StoredReservation } from '#domain/reservations/reservation.js';
import type { Database } from '../database.js';
import { guarded, isDuplicate } from '../errors.js';

/** A caller as it was at the time, since its token may be revoked later. */
export interface Creator {
  id: string;
  description?: string | null;
}

export interface ReservationRecord extends StoredReservation {
  cluster: string;
  /** Null before stored format 4. */
  creator: Creator | null;
  ttlSeconds: number;
  createdAt: Date;
  expiresAt: Date;
}

export interface KeptAnswer {
  key: string;
  requestHash: string;
  answer: unknown;
}

export const RESERVATIONS_BY_ID = `
  SELECT r.id, c.name AS cluster, r.workload, r.node_group AS "nodeGroup", r.replicas, r.bound,
    r.copies, r.selector, r.progress, r.at_grant AS "atGrant", r.creator,
    r.assumed_nodes AS "assumedNodes", r.ttl_seconds AS "ttlSeconds", r.created_at AS "createdAt", r.expires_at AS "expiresAt"
  FROM reservations r JOIN clusters c ON c.id = r.cluster_id
  WHERE r.id = ANY ($1)`;

const LOCK_CLUSTERS = 'SELECT id FROM clusters WHERE name = ANY ($1) ORDER BY id FOR NO KEY UPDATE';

const CHANGED_SINCE = `
  SELECT r.id FROM changes JOIN reservations r ON kind = 'reservation' AND key = r.id
  WHERE revision > $1 AND r.cluster_id = ANY ($2) LIMIT 1`;

const REMOVE_EXPIRED = 'DELETE FROM reservations WHERE cluster_id = ANY ($1) AND expires_at <= $2';

const INSERT = `
  INSERT INTO reservations
    (id, cluster_id, workload, node_group, replicas, ttl_seconds, created_at, expires_at, assumed_nodes,
      copies, selector, progress, at_grant, creator)
  SELECT $1, id, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14 FROM clusters WHERE name = $2`;

const RENEW =
  'UPDATE reservations SET ttl_seconds = $2, expires_at = $3 WHERE id = $1 AND expires_at > $4 RETURNING id';

const KEEP_ANSWER =
  'INSERT INTO idempotent_answers (key, request_hash, answer, created_at) VALUES ($1, $2, $3, now())';

/** Granting and renewing are SQL, since they lock their clusters' rows, which Prisma cannot say. */
export class ReservationRepository {
  constructor(private readonly database: Database) {}

  /**
   * Stores all of the reservations or none. They were worked out as of a revision and a time, so false is the answer if
   * another has been granted or renewed on one of their clusters since, or if the answer's key has been used.
   */
  async grant(
    reservations: ReservationRecord[],
    asOf: { revision: number; time: Date },
    kept?: KeptAnswer,
  ): Promise<boolean> {
    try {
      return await this.database.transaction('', async (query) => {
        const names = [...new Set(reservations.map(({ cluster }) => cluster))];
        const ids = (await query<{ id: number }>(LOCK_CLUSTERS, [names])).map(({ id }) => id);
        if (ids.length < names.length) return false;
        if ((await query<{ id: string }>(CHANGED_SINCE, [asOf.revision, ids])).length > 0) return false;
        // Their room may be in this grant, so a process whose clock is behind must not be able to renew them.
        await query(REMOVE_EXPIRED, [ids, asOf.time]);
        if (kept) await query(KEEP_ANSWER, [kept.key, kept.requestHash, JSON.stringify(kept.answer)]);
        for (const reservation of reservations) await query(INSERT, insertValues(reservation));
        return true;
      });
    } catch (error) {
      if (isDuplicate(error)) return false;
      throw error;
    }
  }

  /** False if it has ended. Its room may have gone to another by then, so it cannot come back. */
  renew({ id, cluster }: ReservationRecord, ttlSeconds: number): Promise<boolean> {
    return this.database.transaction('', async (query) => {
      await query(LOCK_CLUSTERS, [[cluster]]);
      const now = Date.now();
      const expiresAt = new Date(now + ttlSeconds * 1000);
      const renewed = await query<{ id: string }>(RENEW, [id, ttlSeconds, expiresAt, new Date(now)]);
      return renewed.length > 0;
    });
  }

  /** Leaves out those that are gone. */
  find(ids: string[]): Promise<ReservationRecord[]> {
    return this.database.query<ReservationRecord>(RESERVATIONS_BY_ID, [ids]);
  }

  async release(id: string, now: Date): Promise<boolean> {
    const removal = this.database.prisma.reservation.deleteMany({ where: { id, expiresAt: { gt: now } } });
    return (await guarded(removal)).count > 0;
  }

  async findAnswer(key: string): Promise<KeptAnswer | undefined> {
    return (await guarded(this.database.prisma.idempotentAnswer.findUnique({ where: { key } }))) ?? undefined;
  }

  async removeEnded(now: Date, answersBefore: Date): Promise<void> {
    const { reservation, idempotentAnswer } = this.database.prisma;
    await guarded(reservation.deleteMany({ where: { expiresAt: { lt: now } } }));
    await guarded(idempotentAnswer.deleteMany({ where: { createdAt: { lt: answersBefore } } }));
  }
}

function insertValues(reservation: ReservationRecord): unknown[] {
  const { id, cluster, workload, nodeGroup, replicas, ttlSeconds, createdAt, expiresAt } = reservation;
  return [
    id,
    cluster,
    JSON.stringify(workload),
    nodeGroup,
    replicas,
    ttlSeconds,
    createdAt,
    expiresAt,
    JSON.stringify(reservation.assumedNodes),
    reservation.copies,
    ...[reservation.selector, reservation.progress, reservation.atGrant, reservation.creator].map(
      (value) => value && JSON.stringify(value),
    ),
  ];
}

import type { AuditEvent } from '#domain/access/audit.js';
import { formatAmounts } from '#domain/kubernetes/pod-requests.js';
import { heldBy } from '#domain/reservations/held-amounts.js';
import type { StoredReservation } from '#domain/reservations/reservation.js';
import type { Database, Query } from '../database.js';
import { guarded, isDuplicate } from '../errors.js';
import type { Actor, AuditTrail } from './audit.js';

/** A caller as it was at the time, since its token may be revoked later. */
export interface Creator {
  id: string;
  description?: string | null;
}

export interface ReservationRecord extends StoredReservation {
  cluster: string;
  /** Null before stored format 4. */
  creator: Creator | null;
  team: string | null;
  ttlSeconds: number;
  createdAt: Date;
  expiresAt: Date;
}

export interface KeptAnswer {
  key: string;
  requestHash: string;
  answer: unknown;
}

/** What a plan was made from. */
export interface Basis {
  revision: number;
  time: Date;
  /** If a team's cap was checked: the ids of the team's reservations that were counted. */
  counted?: { team: string; ids: string[] };
}

export const RESERVATIONS_BY_ID = `
  SELECT r.id, c.name AS cluster, r.workload, r.node_group AS "nodeGroup", r.replicas, r.bound,
    r.copies, r.selector, r.progress, r.at_grant AS "atGrant", r.creator, r.team,
    r.assumed_nodes AS "assumedNodes", r.ttl_seconds AS "ttlSeconds", r.created_at AS "createdAt", r.expires_at AS "expiresAt"
  FROM reservations r JOIN clusters c ON c.id = r.cluster_id
  WHERE r.id = ANY ($1)`;

const LOCK_CLUSTERS = 'SELECT id FROM clusters WHERE name = ANY ($1) ORDER BY id FOR NO KEY UPDATE';

const CHANGED_SINCE = `
  SELECT r.id FROM changes JOIN reservations r ON kind = 'reservation' AND key = r.id
  WHERE revision > $1 AND r.cluster_id = ANY ($2) LIMIT 1`;

const REMOVE_EXPIRED = 'DELETE FROM reservations WHERE cluster_id = ANY ($1) AND expires_at <= $2';

const LOCK_TEAM = "SELECT pg_advisory_xact_lock(hashtext('fleetgauge team'), hashtext($1))";

// Waiting for a row in another cluster could deadlock. One that is passed over is then found to be uncounted.
const REMOVE_TEAMS_EXPIRED = `
  DELETE FROM reservations
  WHERE id IN (SELECT id FROM reservations WHERE team = $1 AND expires_at <= $2 FOR UPDATE SKIP LOCKED)`;

const UNCOUNTED = 'SELECT id FROM reservations WHERE team = $1 EXCEPT SELECT unnest($2::text[]) LIMIT 1';

const RELEASE = 'DELETE FROM reservations WHERE id = $1 AND expires_at > $2 RETURNING id';

const INSERT = `
  INSERT INTO reservations
    (id, cluster_id, workload, node_group, replicas, ttl_seconds, created_at, expires_at, assumed_nodes,
      copies, selector, progress, at_grant, creator, team)
  SELECT $1, id, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14, $15 FROM clusters WHERE name = $2`;

const RENEW =
  'UPDATE reservations SET ttl_seconds = $2, expires_at = $3 WHERE id = $1 AND expires_at > $4 RETURNING id';

const KEEP_ANSWER =
  'INSERT INTO idempotent_answers (key, request_hash, answer, created_at) VALUES ($1, $2, $3, now())';

export class ReservationRepository {
  constructor(
    private readonly database: Database,
    private readonly audit: AuditTrail,
  ) {}

  /**
   * Stores all of the reservations or none. They were worked out as of a revision and a time, so false is the answer if
   * another has been granted or renewed on one of their clusters or in their capped team since, or if the answer's key has been used.
   */
  async grant(
    reservations: ReservationRecord[],
    asOf: Basis,
    by: Actor,
    kept?: KeptAnswer,
  ): Promise<boolean> {
    try {
      return await this.audit.change(by, async (query, record) => {
        const names = [...new Set(reservations.map(({ cluster }) => cluster))];
        const ids = (await query<{ id: number }>(LOCK_CLUSTERS, [names])).map(({ id }) => id);
        if (ids.length < names.length) return false;
        if ((await query<{ id: string }>(CHANGED_SINCE, [asOf.revision, ids])).length > 0) return false;
        // Their room may be in this grant, so a process whose clock is behind must not be able to renew them.
        await query(REMOVE_EXPIRED, [ids, asOf.time]);
        if (!(await isAllCounted(query, asOf))) return false;
        if (kept) await query(KEEP_ANSWER, [kept.key, kept.requestHash, JSON.stringify(kept.answer)]);
        for (const reservation of reservations) {
          await query(INSERT, insertValues(reservation));
          record(eventOf('create', reservation));
        }
        return true;
      });
    } catch (error) {
      if (isDuplicate(error)) return false;
      throw error;
    }
  }

  /** False if it has ended. Its room may have gone to another by then, so it cannot come back. */
  renew(reservation: ReservationRecord, ttlSeconds: number, by: Actor): Promise<boolean> {
    const { id, cluster } = reservation;
    return this.audit.change(by, async (query, record) => {
      await query(LOCK_CLUSTERS, [[cluster]]);
      const now = Date.now();
      const expiresAt = new Date(now + ttlSeconds * 1000);
      const renewed = await query<{ id: string }>(RENEW, [id, ttlSeconds, expiresAt, new Date(now)]);
      if (renewed.length > 0) record(eventOf('renew', { ...reservation, expiresAt }));
      return renewed.length > 0;
    });
  }

  /** Leaves out those that are gone. */
  find(ids: string[]): Promise<ReservationRecord[]> {
    return this.database.query<ReservationRecord>(RESERVATIONS_BY_ID, [ids]);
  }

  /** False if it has ended. */
  release(reservation: ReservationRecord, by: Actor): Promise<boolean> {
    return this.audit.change(by, async (query, record) => {
      const released = await query(RELEASE, [reservation.id, new Date()]);
      if (released.length > 0) record(eventOf('release', reservation));
      return released.length > 0;
    });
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

/** What a counted reservation holds can only fall, so the cap holds if the team has no others. */
async function isAllCounted(query: Query, { counted, time }: Basis): Promise<boolean> {
  if (!counted) return true;
  await query(LOCK_TEAM, [counted.team]);
  await query(REMOVE_TEAMS_EXPIRED, [counted.team, time]);
  return (await query(UNCOUNTED, [counted.team, counted.ids])).length === 0;
}

function eventOf(verb: 'create' | 'renew' | 'release', reservation: ReservationRecord): AuditEvent {
  const { id, cluster, workload, replicas, team, expiresAt } = reservation;
  const { kind, name, namespace } = workload;
  const resources = formatAmounts(heldBy(reservation));
  return {
    action: `reservation.${verb}`,
    target: `reservation/${id}`,
    cluster,
    team: team ?? undefined,
    details: { resources, replicas, workload: { kind, name, namespace }, expiresAt },
  };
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
    reservation.team,
  ];
}

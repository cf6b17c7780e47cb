// What admins declare: clusters and node groups.
import pLimit from 'p-limit';
import type { AgentIdentity } from '#domain/access/agent-identity.js';
import type { Registration } from '#domain/registry/registration.js';
import type { HyperNode, Labels } from '#domain/kubernetes/objects.js';
import type { Query } from '../database.js';
import type { Actor, AuditTrail, RecordEvent } from './audit.js';

export interface RegisteredCluster extends Registration {
  /** Tells it from an earlier cluster of the same name. */
  id: number;
  name: string;
}

export interface NodeGroupRecord {
  name: string;
  spec: NonNullable<HyperNode['spec']>;
}

export const REGISTRATION_COLUMNS = `
  c.id, c.name, c.labels, c.taints, c.properties, c.stale_after_ms AS "staleAfterMs", c.node_pools AS "nodePools", c.agent`;

const FIELDS = `
  unnest($1::text[], $2::json[], $3::json[], $4::json[], $5::float8[], $6::json[], $7::json[])
    AS given (name, labels, taints, properties, stale_after_ms, node_pools, agent)`;

const CREATE = `
  WITH created AS (
    INSERT INTO clusters (name, labels, taints, properties, stale_after_ms, node_pools, agent, created_at)
    SELECT given.*, $8 FROM ${FIELDS} RETURNING id
  ), inbox AS (INSERT INTO inboxes (cluster_id) SELECT id FROM created)
  INSERT INTO observations (cluster_id) SELECT id FROM created`;

const UPDATE = `
  UPDATE clusters c SET (labels, taints, properties, stale_after_ms, node_pools, agent) =
    (given.labels, given.taints, given.properties, given.stale_after_ms, given.node_pools, given.agent)
  FROM ${FIELDS} WHERE c.name = given.name`;

// The counts are of the moment before the statement.
const REMOVE = `
  DELETE FROM clusters c WHERE name = ANY ($1) RETURNING ${REGISTRATION_COLUMNS},
    ARRAY (SELECT id FROM tokens WHERE cluster_id = c.id) AS tokens,
    ARRAY (SELECT id FROM reservations WHERE cluster_id = c.id AND expires_at > $2) AS reservations`;

const FORGET_UID = `
  UPDATE inboxes SET cluster_uid = NULL FROM clusters c WHERE c.id = cluster_id AND c.name = $1 RETURNING c.id`;

const PUT_GROUPS = `
  INSERT INTO node_groups SELECT * FROM unnest($1::text[], $2::json[])
  ON CONFLICT (name) DO UPDATE SET spec = excluded.spec`;

type Named = Registration & { name: string };

export class Registry {
  /** So that edits that wait for each other do not take up the connections. */
  private readonly inLine = pLimit(1);

  constructor(private readonly audit: AuditTrail) {}

  /** One transaction. Editors take turns across all processes, so what `work` has read stays true until it ends. */
  edit<T>(by: Actor, work: (edit: RegistryEdit) => Promise<T>): Promise<T> {
    return this.inLine(() =>
      this.audit.change(by, async (query, record) => {
        await query("SELECT pg_advisory_xact_lock(hashtext('fleetgauge registry'), 0)");
        return work(new RegistryEdit(query, record));
      }),
    );
  }

  /** The same, and then undone. So a dry run meets every refusal that the real one would. */
  async rehearse<T>(by: Actor, work: (edit: RegistryEdit) => Promise<T>): Promise<T> {
    const undo = new Error('undone');
    let result: T;
    await this.edit(by, async (edit) => {
      result = await work(edit);
      throw undo;
    }).catch((error: unknown) => {
      if (error !== undo) throw error;
    });
    return result!;
  }
}

export class RegistryEdit {
  constructor(
    private readonly query: Query,
    readonly record: RecordEvent,
  ) {}

  /** Locks their rows too, since a process of an earlier release does not take turns. */
  clusters(names: readonly string[]): Promise<RegisteredCluster[]> {
    const text = `SELECT ${REGISTRATION_COLUMNS} FROM clusters c WHERE name = ANY ($1) ORDER BY id FOR NO KEY UPDATE`;
    return this.query(text, [names]);
  }

  labels(): Promise<{ name: string; labels: Labels }[]> {
    return this.query('SELECT name, labels FROM clusters');
  }

  agents(): Promise<{ name: string; agent: AgentIdentity }[]> {
    return this.query('SELECT name, agent FROM clusters WHERE agent IS NOT NULL');
  }

  async createClusters(clusters: readonly Named[], now: Date): Promise<void> {
    if (clusters.length > 0) await this.query(CREATE, [...columnsOf(clusters), now]);
  }

  async updateClusters(clusters: readonly Named[]): Promise<void> {
    if (clusters.length > 0) await this.query(UPDATE, columnsOf(clusters));
  }

  /** With all that belongs to them. Gives those that there were, with the ids of what went with each. */
  removeClusters(
    names: readonly string[],
  ): Promise<(RegisteredCluster & Record<'tokens' | 'reservations', string[]>)[]> {
    return this.query(REMOVE, [names, new Date()]);
  }

  async forgetUid(name: string): Promise<boolean> {
    return (await this.query(FORGET_UID, [name])).length > 0;
  }

  nodeGroups(): Promise<NodeGroupRecord[]> {
    return this.query('SELECT name, spec FROM node_groups');
  }

  async putNodeGroups(groups: readonly NodeGroupRecord[]): Promise<void> {
    const columns = [groups.map(({ name }) => name), groups.map(({ spec }) => JSON.stringify(spec))];
    if (groups.length > 0) await this.query(PUT_GROUPS, columns);
  }

  async removeNodeGroup(name: string): Promise<boolean> {
    return (await this.query('DELETE FROM node_groups WHERE name = $1 RETURNING name', [name])).length > 0;
  }
}

function columnsOf(clusters: readonly Named[]): unknown[][] {
  const json = (field: keyof Registration): unknown[] =>
    clusters.map((each) => each[field] && JSON.stringify(each[field]));
  return [
    clusters.map(({ name }) => name),
    json('labels'),
    json('taints'),
    json('properties'),
    clusters.map(({ staleAfterMs }) => staleAfterMs),
    json('nodePools'),
    json('agent'),
  ];
}

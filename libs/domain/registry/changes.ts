// What an edit changes, for a dry run and for the audit trail.
import type { AgentIdentity } from '../access/agent-identity.js';
import type { AuditEvent } from '../access/audit.js';
import { canonicalJson } from '../ordering.js';
import { fieldsOf, type Registration } from './registration.js';

export interface Change {
  /** Such as `labels.env`. */
  field: string;
  before?: unknown;
  after?: unknown;
}

type Values = Record<string, unknown>;

const POOL = 'nodePools.';

/** By field. */
export function changesBetween(before: Values, after: Values): Change[] {
  return Object.keys({ ...before, ...after })
    .sort()
    .map((field) => ({ field, before: before[field], after: after[field] }))
    .filter((change) => canonicalJson(change.before) !== canonicalJson(change.after));
}

/** They hold nothing with which a token could be guessed. */
export function clusterChanges(before: Registration, after: Registration): Change[] {
  const cutShort = (hash: unknown): unknown => (typeof hash === 'string' ? `${hash.slice(0, 4)}...` : hash);
  return changesBetween(flattened(before), flattened(after)).map((change) =>
    change.field === 'agent.tokenSha256'
      ? { ...change, before: cutShort(change.before), after: cutShort(change.after) }
      : change,
  );
}

/** One event for the cluster, and one for each of its pools that changed. */
export function clusterEvents(
  cluster: string,
  verb: 'create' | 'update',
  changes: readonly Change[],
): AuditEvent[] {
  const own = changes.filter(({ field }) => !field.startsWith(POOL));
  const pools = changes
    .filter(({ field }) => field.startsWith(POOL))
    .map((change): AuditEvent => ({
      action: `node-pool.${!change.before ? 'create' : change.after ? 'update' : 'delete'}`,
      target: `node-pool/${cluster}/${change.field.slice(POOL.length)}`,
      cluster,
      details: { changes: changesBetween({ ...(change.before as Values) }, { ...(change.after as Values) }) },
    }));
  if (verb === 'update' && own.length === 0) return pools;
  return [
    { action: `cluster.${verb}`, target: `cluster/${cluster}`, cluster, details: { changes: own } },
    ...pools,
  ];
}

function flattened(registration: Registration): Values {
  const { labels = {}, properties = {}, nodePools = [], taints, agent, ...settings } = fieldsOf(registration);
  const under = (prefix: string, entries: [string, unknown][]): Values =>
    Object.fromEntries(entries.map(([key, value]) => [prefix + key, value]));
  return {
    ...settings,
    taints: taints?.map(({ key, value, effect }) => `${key}${value ? `=${value}` : ''}:${effect}`),
    ...under('labels.', Object.entries(labels)),
    ...under('properties.', Object.entries(properties)),
    ...under(
      POOL,
      nodePools.map(({ name, ...pool }) => [name, pool]),
    ),
    ...under('agent.', agentEntries(agent ?? {})),
  };
}

function agentEntries({ tokenSha256, serviceAccount }: AgentIdentity): [string, unknown][] {
  const { jwks, ...claims } = serviceAccount ?? {};
  const entries: [string, unknown][] = [...Object.entries(claims), ['jwks', jwks]];
  return [
    ['tokenSha256', tokenSha256],
    ...entries.map(([key, value]): [string, unknown] => [`serviceAccount.${key}`, value]),
  ];
}

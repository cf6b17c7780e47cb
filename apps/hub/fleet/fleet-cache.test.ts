import { expect, it } from 'vitest';
import { ClusterReplica } from '#domain/replica/cluster-replica.js';
import type { Changed, Changes, ClusterRecord } from '#store/repositories/change-feed.js';
import type { TokenRecord } from '#store/repositories/tokens.js';
import { FleetCache } from './fleet-cache.js';

const STALE_AFTER_MS = 40_000;
const NOW = Date.now();
const summary = { stale: [], errors: {}, conditions: [] };

function cluster(key: string, revision: number, id = 1): Changed<ClusterRecord> {
  const registration = {
    labels: {},
    taints: [],
    properties: {},
    staleAfterMs: null,
    nodePools: null,
    agent: null,
  };
  return {
    key,
    revision,
    record: { id, name: key, createdAt: new Date(0), summary, logs: null, ...registration },
  };
}

function cacheAfter(...batches: Partial<Changes>[]) {
  const fleet = new FleetCache({ staleAfterMs: STALE_AFTER_MS, grades: [] });
  for (const batch of batches) apply(fleet, batch);
  return fleet;
}

function apply(fleet: FleetCache, batch: Partial<Changes>, commit?: () => void) {
  const none = { clusters: [], tokens: [], nodeGroups: [], reservations: [], observations: [] };
  const changes = { cursor: { revision: 0, txid: 0 }, horizon: 0, isWhole: false, ...none, ...batch };
  fleet.apply(changes, () => ({ replica: new ClusterReplica('api'), commit }));
}

const seenAt = (name: string, time: number) => ({
  observations: [{ name, times: { heartbeat: time, table: time } }],
});
const listed = (fleet: FleetCache) => fleet.list().map(({ name, revision }) => `${name}@${revision}`);

it('lists the latest revision of each cluster in order of name', () => {
  const fleet = cacheAfter({ clusters: [cluster('b', 1), cluster('c', 2)] });
  expect(listed(fleet)).toEqual(['b@1', 'c@2']);
  apply(fleet, { clusters: [cluster('b', 3)] });
  expect(listed(fleet)).toEqual(['b@3', 'c@2']);
  apply(fleet, { clusters: [cluster('a', 4), { key: 'c', revision: 5 }] });
  expect([listed(fleet), fleet.revision]).toEqual([['a@4', 'b@3'], 5]);
  expect(() => fleet.get('c')).toThrow('no cluster named "c"');
});

it('tells each cluster once that has changed since a revision, removed ones until the horizon passes them', () => {
  const fleet = cacheAfter({ clusters: [cluster('a', 1), cluster('b', 2), { key: 'gone', revision: 3 }] });
  for (let revision = 4; revision <= 20; revision++) apply(fleet, { clusters: [cluster('a', revision)] });
  const since = (revision: number) => fleet.changedSince(revision).map(({ name }) => name);
  expect([since(0), since(2), since(20)]).toEqual([['b', 'gone', 'a'], ['gone', 'a'], []]);
  apply(fleet, { horizon: 30 });
  expect([since(0), fleet.revision]).toEqual([['b', 'a'], 30]);
});

it('keeps the ages through a revision, but not for a name that was registered again', () => {
  const fleet = cacheAfter(
    { clusters: [cluster('a', 1)], ...seenAt('a', NOW) },
    { clusters: [cluster('a', 2)] },
  );
  expect(fleet.get('a').observationTimes.heartbeat).toBe(NOW);
  apply(fleet, { clusters: [cluster('a', 4, 2)] });
  expect(fleet.get('a').observationTimes).toEqual({});
});

it('marks figures stale by itself when they are overdue, or dated in the future', () => {
  const fleet = cacheAfter({ clusters: [cluster('a', 1)], ...seenAt('a', NOW) });
  const offsets = [0, STALE_AFTER_MS + 5000, STALE_AFTER_MS + 5001, -5000, -5001];
  expect(offsets.map((offset) => fleet.get('a').candidate(NOW + offset).stale)).toEqual([
    false,
    false,
    true,
    false,
    true,
  ]);
});

it('drops whatever a whole read does not list', () => {
  const token = { key: 't', revision: 2, record: { id: 't', hash: 'secret' } as TokenRecord };
  const fleet = cacheAfter({ clusters: [cluster('a', 1)], tokens: [token] });
  expect(fleet.tokensByHash.has('secret')).toBe(true);
  apply(fleet, { isWhole: true, clusters: [cluster('b', 1)] });
  expect([listed(fleet), fleet.tokensByHash.size, fleet.changedSince(0).length]).toEqual([['b@1'], 0, 1]);
});

it("brings a cluster's contents up to date before it tells anyone", () => {
  const [fleet, order] = [cacheAfter(), [] as string[]];
  fleet.events.on('applied', () => order.push(`told of ${listed(fleet).join()}`));
  apply(fleet, { clusters: [cluster('a', 1)] }, () => order.push('committed'));
  expect(order).toEqual(['committed', 'told of a@1']);
});

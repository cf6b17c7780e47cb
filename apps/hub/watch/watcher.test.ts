import { Writable } from 'node:stream';
import fc from 'fast-check';
import { afterEach, beforeEach, expect, it, vi } from 'vitest';
import { parseLabelSelector } from '#domain/kubernetes/label-selector.js';
import type { Candidate } from '#domain/selection/candidate.js';
import { type ClusterFilter, passesFilter } from '#domain/selection/cluster-filter.js';
import { AgeTracker } from './age-tracker.js';
import type { WatchedCluster, WatchedFleet } from './watched-fleet.js';
import { Watcher } from './watcher.js';

const OVERDUE_MS = 6000;
const PROD = { labelSelector: parseLabelSelector('env=prod') };

class TestCluster implements WatchedCluster {
  wasOverdue = false;
  observedAt = Date.now();
  /** How often it has been looked at. */
  reads = 0;

  constructor(
    readonly name: string,
    private readonly env: string,
    private readonly revision: number,
  ) {}

  heartbeat() {
    this.wasOverdue ||= this.isOverdue(Date.now());
    this.observedAt = Date.now();
  }

  candidate() {
    this.reads++;
    return { labels: { env: this.env }, observedAt: this.observedAt } as unknown as Candidate;
  }

  json(now: number) {
    return { json: JSON.stringify(`${this.revision} ${this.isOverdue(now) ? 'stale' : 'fresh'}`) };
  }

  isOverdue(now: number) {
    return now - this.observedAt > OVERDUE_MS;
  }
}

class TestFleet implements WatchedFleet {
  readonly clusters = new Map<string, TestCluster>();
  private readonly ages = new AgeTracker();
  private readonly watchers: Watcher[] = [];
  private log: { name: string; revision: number }[] = [];

  find(name: string) {
    return this.clusters.get(name);
  }

  list() {
    return [...this.clusters.values()];
  }

  changedSince(since: number) {
    return this.log.filter(({ revision }) => revision > since);
  }

  /** Without `env`, removes the cluster. */
  put(name: string, env?: string) {
    const revision = (this.log.at(-1)?.revision ?? 0) + 1;
    this.log = [...this.log.filter((change) => change.name !== name), { name, revision }];
    if (env) this.clusters.set(name, new TestCluster(name, env, revision));
    else this.clusters.delete(name);
    for (const watcher of this.watchers) watcher.flush();
  }

  tick(milliseconds = 1000) {
    vi.advanceTimersByTime(milliseconds);
    const maxAges = this.watchers.flatMap(({ maxAge }) => maxAge ?? []);
    const changes = this.ages.advance(this.list(), maxAges, Date.now());
    for (const watcher of this.watchers) watcher.tick(changes);
  }

  connect(client: Client, since?: number) {
    this.watchers.push(new Watcher(this, this.ages, client.filter, client.open(), since));
    return client;
  }
}

class Client {
  readonly view = new Map<string, string>();
  readonly events: string[] = [];
  comments = 0;
  lastId?: number;
  stream?: Writable;
  private isPaused = false;
  private unread?: () => void;

  constructor(readonly filter: ClusterFilter) {}

  open() {
    this.stream?.destroy();
    this.unread = undefined;
    const write = (text: string, _encoding: string, done: () => void) => {
      this.receive(text);
      if (this.isPaused) this.unread = done;
      else done();
    };
    const stream = new Writable({ decodeStrings: false, write });
    // A socket's buffer is full when the client has stopped reading, whatever the size of the events.
    Object.defineProperty(stream, 'writableNeedDrain', { get: () => this.unread !== undefined });
    return (this.stream = stream);
  }

  pause() {
    this.isPaused = true;
  }

  resume() {
    this.isPaused = false;
    this.unread?.();
    this.unread = undefined;
    this.stream?.emit('drain');
    vi.runOnlyPendingTimers();
  }

  private receive(text: string) {
    const [, id, data] = /^id: (\d+)\ndata: (.*)\n\n$/.exec(text) ?? [];
    if (!data) return void this.comments++;
    const { type, name, cluster } = JSON.parse(data) as { type: string; name: string; cluster?: string };
    this.lastId = Number(id);
    this.events.push([type, name, cluster].join(' ').trim());
    if (cluster) this.view.set(name, cluster);
    else this.view.delete(name);
  }
}

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

it('tells of selected clusters, of their leaving, and of no others', () => {
  const fleet = new TestFleet();
  fleet.put('a', 'prod');
  fleet.put('b', 'test');
  const client = fleet.connect(new Client(PROD));
  fleet.put('b');
  fleet.put('a', 'test');
  fleet.put('a');
  expect(client.events).toEqual(['UPDATED a 1 fresh', 'REMOVED a']);
});

it('follows staleness and maxAge, which have no revision, and sends nothing for other heartbeats', () => {
  const fleet = new TestFleet();
  fleet.put('a', 'prod');
  const client = fleet.connect(new Client({ maxAge: 8000 }));
  for (const seconds of [2, 2, 9, 1]) {
    fleet.clusters.get('a')!.heartbeat();
    for (let second = 0; second < seconds; second++) fleet.tick();
  }
  expect(client.events).toEqual(['UPDATED a 1 fresh', 'UPDATED a 1 stale', 'REMOVED a', 'UPDATED a 1 fresh']);
});

it('gives a slow reader only the latest state', () => {
  const fleet = new TestFleet();
  const client = fleet.connect(new Client(PROD));
  client.pause();
  for (let round = 0; round < 100; round++) fleet.put('a', 'prod');
  client.resume();
  expect(client.events).toEqual(['UPDATED a 1 fresh', 'UPDATED a 100 fresh']);
});

it('keeps an idle stream open, and drops a reader that stays blocked', () => {
  const fleet = new TestFleet();
  const [idle, blocked] = [fleet.connect(new Client({ maxAge: 0 })), fleet.connect(new Client(PROD))];
  blocked.pause();
  for (let second = 0; second < 25; second++) fleet.tick();
  expect([idle.stream!.destroyed, idle.comments, blocked.stream!.destroyed]).toEqual([false, 3, true]);
});

it('looks at a cluster once a tick, however many watchers there are', () => {
  const fleet = new TestFleet();
  fleet.put('a', 'prod');
  for (let index = 0; index < 200; index++) fleet.connect(new Client({ ...PROD, maxAge: 60_000 + index }));
  fleet.tick();
  const cluster = fleet.clusters.get('a')!;
  cluster.reads = 0;
  for (let second = 0; second < 3; second++) fleet.tick();
  expect(cluster.reads).toBe(3);
});

it('ends equal to the list after any run of changes, heartbeats, stalls and reconnections', () => {
  const step = fc.record({ action: fc.nat(8), name: fc.constantFrom('a', 'b', 'c'), seconds: fc.nat(4) });
  const property = fc.property(fc.array(step, { maxLength: 60, size: 'max' }), (steps) => {
    const fleet = new TestFleet();
    const clients = [undefined, 500, 3000, 8000].map((maxAge) =>
      fleet.connect(new Client({ ...PROD, maxAge })),
    );
    const reconnect = (client: Client) => fleet.connect(client, client.lastId);
    for (const { action, name, seconds } of steps) {
      const client = clients[seconds % 4]!;
      [
        () => fleet.put(name, 'prod'),
        () => fleet.put(name, seconds % 2 ? 'test' : undefined),
        () => fleet.clusters.get(name)?.heartbeat(),
        () => fleet.tick(seconds * 1000),
        () => fleet.tick(),
        () => vi.advanceTimersByTime(seconds * 1000),
        () => client.pause(),
        () => client.resume(),
        () => reconnect(client),
      ][action]!();
    }
    for (const client of clients) {
      client.resume();
      if (client.stream!.destroyed) reconnect(client);
    }
    fleet.tick(0);
    const now = Date.now();
    for (const { filter, view } of clients) {
      const listed = fleet.list().filter((cluster) => passesFilter(filter, cluster.candidate(), now));
      expect(view).toEqual(new Map(listed.map((each) => [each.name, JSON.parse(each.json(now).json)])));
    }
  });
  fc.assert(property, { seed: 1, numRuns: 500 });
});

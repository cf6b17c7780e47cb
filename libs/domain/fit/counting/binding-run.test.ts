import fc from 'fast-check';
import { expect, it } from 'vitest';
import { contentsOf, prepared, template } from '../../../../test/builders/workloads.js';
import { node, pod } from '../../../../test/builders/objects.js';
import { fit } from '../fit.js';

const KEYS = ['host', 'zone', 'rack'] as const;
type Key = (typeof KEYS)[number];

const scenario = fc.record({
  nodes: fc
    .array(
      fc.record({
        zone: fc.nat(1),
        rack: fc.nat(2),
        room: fc.nat(7),
        running: fc.constantFrom(0, 0, 0, 1, 2),
      }),
      {
        minLength: 2,
        maxLength: 4,
      },
    )
    .map((nodes) => nodes.map((each, host) => ({ ...each, host }))),
  skews: fc.uniqueArray(fc.tuple(fc.constantFrom(...KEYS), fc.integer({ min: 1, max: 4 })), {
    selector: ([key]) => key,
  }),
  apart: fc.oneof(fc.constant<Key[]>([]), fc.subarray([...KEYS])),
  together: fc.oneof(fc.constant<Key[]>([]), fc.subarray([...KEYS], { maxLength: 1 })),
});
type Scenario = typeof scenario extends fc.Arbitrary<infer T> ? T : never;

/** Every count at which binding one replica at a time, in any order, can come to a halt. */
function finalCounts({ nodes, skews, apart, together }: Scenario) {
  const [seen, counts] = [new Set<string>(), new Set<number>()];
  const visit = (placed: number[]) => {
    if (seen.has(String(placed))) return;
    seen.add(String(placed));
    const near = (key: Key, host: number) =>
      nodes.reduce(
        (sum, other) => sum + (other[key] === nodes[host]![key] ? other.running + placed[other.host]! : 0),
        0,
      );
    const isFirst = nodes.every(({ host }) => near('host', host) === 0);
    const open = nodes.filter(
      ({ host, room }) =>
        placed[host]! < room &&
        apart.every((key) => near(key, host) === 0) &&
        together.every((key) => isFirst || near(key, host) > 0) &&
        skews.every(([key, skew]) =>
          nodes.every((other) => near(key, host) + 1 - near(key, other.host) <= skew),
        ),
    );
    if (open.length === 0) counts.add(placed.reduce((a, b) => a + b));
    for (const { host } of open) visit(placed.with(host, placed[host]! + 1));
  };
  visit(nodes.map(() => 0));
  return [...counts];
}

function setUp({ nodes, skews, apart, together }: Scenario) {
  const labelSelector = { matchLabels: { app: 'web' } };
  const terms = (keys: Key[]) => ({
    requiredDuringSchedulingIgnoredDuringExecution: keys.map((topologyKey) => ({
      topologyKey,
      labelSelector,
    })),
  });
  const contents = contentsOf(
    nodes.map((each) =>
      node(
        `n${each.host}`,
        { cpu: String(each.room) },
        { labels: Object.fromEntries(KEYS.map((key) => [key, String(each[key])])) },
      ),
    ),
    nodes.flatMap(({ host, running }) =>
      Array.from({ length: running }, () => pod(`n${host}`, {}, { metadata: { labels: { app: 'web' } } })),
    ),
  );
  const spec = {
    topologySpreadConstraints: skews.map(([topologyKey, maxSkew]) => ({
      topologyKey,
      maxSkew,
      labelSelector,
    })),
    affinity: { podAntiAffinity: terms(apart), podAffinity: terms(together) },
  };
  return { contents, workload: prepared(template({ cpu: 1 }, spec)) };
}

it('gives a count that some order of binding ends at, and flags it unless every order does', () => {
  fc.assert(
    fc.property(scenario, (given) => {
      const { contents, workload } = setUp(given);
      const { replicas, orderDependent } = fit(contents, workload);
      if (orderDependent) expect(finalCounts(given)).toContain(replicas);
      else expect(finalCounts(given)).toEqual([replicas]);
    }),
    { seed: 1, numRuns: 1500 },
  );
});

it('drops by exactly the number of its own replicas that are reserved', () => {
  const other = { podSet: prepared(template({ cpu: 2 })), count: 1 };
  fc.assert(
    fc.property(scenario, fc.nat(6), fc.nat(6), (given, first, second) => {
      const { contents, workload } = setUp(given);
      const reserved = [{ podSet: workload, count: first }, other];
      const before = fit(contents, workload, { reserved }).replicas!;
      const after = fit(contents, workload, {
        reserved: [...reserved, { podSet: workload, count: second }],
      }).replicas;
      expect(after).toBe(Math.max(0, before - second));
    }),
    { seed: 2, numRuns: 300 },
  );
});

import fc from 'fast-check';
import { expect, it } from 'vitest';
import { contentsOf, observed, prepared, template } from '../../../test/builders/workloads.js';
import { node, pod } from '../../../test/builders/objects.js';
import { fit } from './fit.js';

const HOST = 'kubernetes.io/hostname';
const three = contentsOf([node('a'), node('b'), node('c')]);
const holding = (replicas: number, manifest: object) => ({
  held: [{ workload: prepared(manifest), replicas }],
});
const term = (app: string) => ({
  requiredDuringSchedulingIgnoredDuringExecution: [
    { topologyKey: HOST, labelSelector: { matchLabels: { app } } },
  ],
});

it('spreads held replicas of another shape, so that large replicas find less room', () => {
  const whole = prepared(template({ cpu: 4 }));
  expect(fit(three, whole, holding(2, template({ cpu: 1 })))).toMatchObject({
    replicas: 1,
    reasons: ['3 nodes: insufficient cpu', 'reservations hold room for 2 replicas'],
  });
  expect(fit(three, whole).replicas).toBe(3);
});

it('puts a held replica on the emptiest node', () => {
  const contents = contentsOf([node('a'), node('b')], [pod('a', { cpu: '2' })]);
  expect(fit(contents, prepared(template({ cpu: 4 })), holding(1, template({ cpu: 1 }))).replicas).toBe(0);
});

it('counts the pod slots, host ports, labels and anti-affinity of held replicas', () => {
  const count = (spec: object, heldSpec: object) =>
    fit(three, prepared(template({}, spec)), holding(2, template({}, heldSpec, { labels: { app: 'db' } })))
      .replicas;
  const port = { containers: [{ ports: [{ hostPort: 80 }] }] };
  expect(count({}, {})).toBe(328);
  expect(count(port, port)).toBe(1);
  expect(count({ affinity: { podAntiAffinity: term('db') } }, {})).toBe(110);
  expect(count({}, { affinity: { podAntiAffinity: term('web') } })).toBe(110);
});

it('keeps held replicas to their own spread constraint', () => {
  const zones = contentsOf(['a', 'a', 'b'].map((zone, index) => node(`n${index}`, {}, { labels: { zone } })));
  const spread = [{ topologyKey: 'zone', maxSkew: 1, labelSelector: { matchLabels: { app: 'web' } } }];
  const held = holding(6, template({ cpu: 1 }, { topologySpreadConstraints: spread }));
  expect(fit(zones, prepared(template({ cpu: 1 }, { nodeSelector: { zone: 'b' } })), held).replicas).toBe(1);
});

it('gains no room from held replicas that no longer fit', () => {
  const follower = prepared(template({ cpu: 1 }, { affinity: { podAffinity: term('db') } }));
  expect(fit(three, follower, holding(1, template({ cpu: 5 }, {}, { labels: { app: 'db' } }))).replicas).toBe(
    0,
  );
  expect(fit(three, prepared(template({ cpu: 1 })), holding(99, template({ cpu: 1 }))).replicas).toBe(0);
});

it("charges held replicas to their own namespace's quota", () => {
  const quota = {
    metadata: { name: 'q', namespace: 'a' },
    status: { hard: { cpu: '5' }, used: { cpu: '0' } },
  };
  const contents = { ...three, resourceQuotas: observed([quota]) };
  const asked = prepared(template({ cpu: 1 }, {}, { namespace: 'a' }));
  expect(fit(contents, asked, holding(1, template({ cpu: 2 }, {}, { namespace: 'a' }))).replicas).toBe(3);
  expect(fit(contents, asked, holding(1, template({ cpu: 2 }, {}, { namespace: 'b' }))).replicas).toBe(5);
});

it('answers the same whatever was asked of the table before', () => {
  const shapes = [1, 2, 3].map((cpu) => prepared(template({ cpu })));
  const entry = fc.record({ workload: fc.constantFrom(...shapes), replicas: fc.integer({ min: 1, max: 2 }) });
  fc.assert(
    fc.property(fc.array(entry, { maxLength: 5 }), fc.constantFrom(...shapes), (held, workload) => {
      const untouched = contentsOf([node('a'), node('b'), node('c')]);
      expect(fit(three, workload, { held })).toEqual(fit(untouched, workload, { held }));
    }),
    { seed: 3, numRuns: 300 },
  );
});

const ofCpu = (cpu: number, replicas = 1) => ({ workload: prepared(template({ cpu })), replicas });

it('keeps the room of a large reservation when an older one would now land on its node', () => {
  const contents = contentsOf([node('a', { cpu: '10' }), node('b', { cpu: '8' })]);
  const held = [ofCpu(2), ofCpu(9)];
  expect([1, 6, 7].map((cpu) => fit(contents, ofCpu(cpu).workload, { held }).replicas)).toEqual([7, 1, 0]);
});

it('never offers more than is free beside what is held, whichever reservations are left', () => {
  const cores = fc.integer({ min: 1, max: 12 });
  const holds = fc.array(fc.tuple(cores, fc.integer({ min: 1, max: 3 })), { maxLength: 5 });
  const property = fc.property(
    fc.array(cores, { minLength: 1, maxLength: 4 }),
    holds,
    cores,
    (sizes, held, cpu) => {
      const contents = contentsOf(sizes.map((size, index) => node(`n${index}`, { cpu: String(size) })));
      const { replicas } = fit(contents, ofCpu(cpu).workload, { held: held.map((each) => ofCpu(...each)) });
      const left = held.reduce(
        (free, [each, count]) => free - each * count,
        sizes.reduce((a, b) => a + b),
      );
      expect(replicas! * cpu).toBeLessThanOrEqual(Math.max(0, left));
    },
  );
  fc.assert(property, { seed: 4, numRuns: 1000 });
});

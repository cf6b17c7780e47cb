import fc from 'fast-check';
import { expect, it } from 'vitest';
import { contentsOf, observed, prepared, template } from '../../../test/fit/workloads.js';
import { node, pod } from '../../../test/support/objects.js';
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

import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { type PlacementRequest, placementRequestSchema } from '#contracts/placement.js';
import { parseQuantity } from '../kubernetes/quantity.js';
import type { Candidate } from '../selection/candidate.js';
import { finish } from '../steps.js';
import { place, type PlacementDecision } from './place.js';
import { DIVISIONS } from './policy.js';

const NOW = Date.parse('2026-01-01T12:00:00Z');
const workload = { spec: { containers: [{}] } };

type Sketch = Partial<Candidate> & { cost?: string; fit?: number };

function run(sketches: Record<string, Sketch>, request: PlacementRequest, fitted: string[] = []) {
  const entries = Object.entries(sketches);
  const fleet = entries.map(([name, { cost, ...rest }]): Candidate => ({
    name,
    labels: {},
    taints: [],
    ready: 'True',
    readyChangedAt: 0,
    staleAfterMs: 40_000,
    observedAt: NOW,
    stale: false,
    property: (property) =>
      property === 'cost' && cost ? { text: cost, rank: parseQuantity(cost) } : undefined,
    ...rest,
  }));
  if (request.replicas === undefined) return finish(place(fleet, placementRequestSchema.parse(request), NOW));
  return finish(
    place(fleet, placementRequestSchema.parse({ ...request, workload }), NOW, function* (index) {
      const { name } = fleet[index]!;
      fitted.push(name);
      yield;
      return { replicas: sketches[name]!.fit ?? 100, reasons: ['no cpu'], notEvaluated: [] };
    }),
  );
}

const names = ({ selected }: PlacementDecision) => selected.map(({ name }) => name).join('');
const figures = ({ selected }: PlacementDecision, figure: 'score' | 'replicas') =>
  Object.fromEntries(selected.map((each) => [each.name, each[figure]]));
const pickN = (numberOfClusters: number) => ({ placementType: 'PickN' as const, numberOfClusters });
const requiring = (...clusterSelectorTerms: object[]) => ({
  affinity: { clusterAffinity: { requiredDuringSchedulingIgnoredDuringExecution: { clusterSelectorTerms } } },
});
const preferring = (...terms: [weight: number, preference: object][]) => ({
  affinity: {
    clusterAffinity: {
      preferredDuringSchedulingIgnoredDuringExecution: terms.map(([weight, preference]) => ({
        weight,
        preference,
      })),
    },
  },
});
const inRegion = (region: string) => ({ labelSelector: { matchLabels: { region } } });
const costing = (operator: string, value: string) => ({
  propertySelector: { matchExpressions: [{ name: 'cost', operator, values: [value] }] },
});
const byCost = (sortOrder: string) => ({ propertySorter: { name: 'cost', sortOrder } });
const [east, west] = [{ labels: { region: 'east' } }, { labels: { region: 'west' } }];
const tainted = (effect: string) => ({ taints: [{ key: 'team', value: 'ml', effect }] });

describe('explanations', () => {
  it('gives what each term adds to a score, also for a cluster that was not picked', () => {
    const fleet = { a: { ...east, cost: '3' }, b: { ...west, cost: '1' }, c: { ...west, cost: '2' } };
    const { selected, rejected } = run(fleet, {
      policy: { ...pickN(1), ...preferring([30, inRegion('east')], [20, byCost('Ascending')]) },
    });
    expect([selected[0], rejected[1]]).toMatchObject([
      {
        name: 'a',
        score: 30,
        scoreTerms: [
          { weight: 30, score: 30, reason: 'it matches' },
          { weight: 20, score: 0 },
        ],
      },
      {
        name: 'c',
        score: 10,
        scoreTerms: [
          { weight: 30, score: 0, reason: expect.stringContaining('label region is west') },
          { weight: 20, score: 10, reason: 'cost is 2, where 3 earns 0 and 1 earns 20' },
        ],
      },
    ]);
  });

  it('says that a share rounded to zero', () => {
    const { rejected } = run({ a: { fit: 100 }, b: { fit: 1 } }, { replicas: 3 });
    expect(rejected).toEqual([{ name: 'b', reasons: ['its share of the 3 rounded to zero'] }]);
  });
});

describe('filters', () => {
  it('ORs the terms, and ANDs labels and properties within one', () => {
    const fleet = { a: { ...east, cost: '500m' }, b: { ...east, cost: '2' }, c: east, d: west };
    const policy = requiring({ ...inRegion('east'), ...costing('Lt', '1') }, inRegion('west'));
    expect(names(run(fleet, { policy }))).toBe('ad');
  });

  it('gives every reason against a cluster', () => {
    const a = {
      ...west,
      ...tainted('NoSchedule'),
      ready: 'False' as const,
      observedAt: NOW - 300_001,
    };
    const policy = requiring({ ...inRegion('east'), ...costing('Ne', '1') });
    const placement = run(
      { a: { ...a, apiKinds: new Set() } },
      { policy, apiKinds: ['v1/Pod'], replicas: 1 },
    );
    expect(placement.rejected[0]!.reasons).toEqual([
      'Ready is False',
      'its figures, from 2026-01-01T11:54:59.999Z, are older than maxAge (5m)',
      'label region is west; needs In (east)',
      'cost is absent; needs Ne 1',
      'it does not serve v1/Pod',
      'untolerated taint team=ml:NoSchedule',
    ]);
  });

  it('fits only the clusters that pass the other filters', () => {
    const fleet = { a: east, b: { ...east, fit: 0 }, c: west, d: { ...east, ...tainted('NoSchedule') } };
    const fitted: string[] = [];
    const { rejected } = run(fleet, { policy: requiring(inRegion('east')), replicas: 1 }, fitted);
    expect(fitted).toEqual(['a', 'b']);
    expect(rejected[0]).toEqual({ name: 'b', reasons: ['no replica fits', 'no cpu'] });
  });

  it("lets figures be as old as the cluster's staleAfter, unless maxAge is given", () => {
    const slow = { staleAfterMs: 5_400_000 };
    const fleet = {
      a: { ...slow, observedAt: NOW - 5_400_000 },
      b: { ...slow, observedAt: NOW - 5_400_001 },
    };
    expect(names(run(fleet, {}))).toBe('a');
    expect(names(run(fleet, { maxAge: '5m' }))).toBe('');
  });

  it('gives only first reasons, and says so, once they would make the answer huge', () => {
    const fleet = Object.fromEntries(Array.from({ length: 1000 }, (_, index) => [`c${index}`, {}]));
    const expression = { key: 'region', operator: 'In', values: Array<string>(5).fill('x'.repeat(63)) };
    const term = { labelSelector: { matchExpressions: Array<object>(25).fill(expression) } };
    const decision = run(fleet, { policy: requiring(term, term, term, term) });
    expect(JSON.stringify(decision).length).toBeLessThan(5_000_000);
    expect(new Set(decision.rejected.map(({ reasons }) => reasons.length))).toEqual(new Set([100, 1]));
    expect(decision.warnings).toEqual([expect.stringContaining('have only their first')]);
  });

  it('takes stale figures up to maxAge', () => {
    const fleet = { a: { stale: true, observedAt: NOW - 300_000 } };
    expect(run(fleet, {}).selected).toMatchObject([{ name: 'a', stale: true }]);
    expect(names(run(fleet, { maxAge: '1m' }))).toBe('');
  });

  it.each([
    [{ key: 'team', value: 'ml' }, 'ab'],
    [{ operator: 'Exists' as const }, 'ab'],
    [{ key: 'team', value: 'web' }, 'b'],
    [{ key: 'team', operator: 'Exists' as const, effect: 'NoExecute' as const }, 'b'],
  ])('with the toleration %j selects %s', (toleration, expected) => {
    const fleet = { a: tainted('NoSchedule'), b: tainted('PreferNoSchedule') };
    expect(names(run(fleet, { policy: { tolerations: [toleration] } }))).toBe(expected);
  });

  it('lets PickFixed ignore taints but not readiness, and counts what is missing', () => {
    const fleet = { a: tainted('NoSchedule'), b: { ready: 'Unknown' as const }, c: {} };
    expect(
      run(fleet, { policy: { placementType: 'PickFixed', clusterNames: ['z', 'b', 'a'] } }),
    ).toMatchObject({
      selected: [{ name: 'a' }],
      rejected: [
        { name: 'b', reasons: ['Ready is Unknown'] },
        { name: 'c', reasons: ['not in clusterNames'] },
        { name: 'z', reasons: ['no cluster of this name is registered'] },
      ],
      shortfall: { clusters: 2 },
    });
  });
});

describe('scores', () => {
  it.each([
    [10, 'Descending', { a: 0, b: 3, c: 10, d: 0 }],
    [10, 'Ascending', { a: 10, b: 8, c: 0, d: 0 }],
    [-10, 'Descending', { a: 0, b: -3, c: -10, d: 0 }],
  ])('rounds halves away from zero for weight %d, %s', (weight, order, expected) => {
    const fleet = { a: { cost: '0.1' }, b: { cost: '200m' }, c: { cost: '0.5' }, d: {} };
    expect(figures(run(fleet, { policy: preferring([weight, byCost(order)]) }), 'score')).toEqual(expected);
  });

  it('adds up the terms, and gives nothing for sorting equal values', () => {
    const policy = preferring([30, inRegion('west')], [-5, {}], [100, byCost('Ascending')]);
    const placement = run({ a: { ...east, cost: '1' }, b: { ...west, cost: '1000m' } }, { policy });
    expect([names(placement), figures(placement, 'score')]).toEqual(['ba', { a: -5, b: 25 }]);
  });
});

describe('spread', () => {
  const fleet = { a: east, b: east, c: east, d: west };
  const spread = (count: number, constraint = {}) => ({
    ...pickN(count),
    topologySpreadConstraints: [{ topologyKey: 'region', ...constraint }],
  });

  it('puts evenness before the score', () => {
    const policy = { ...spread(2, { maxSkew: 5 }), ...preferring([100, inRegion('east')]) };
    expect(names(run(fleet, { policy }))).toBe('ad');
  });

  it('stops at maxSkew unless told to schedule anyway, and can always pick a cluster without the label', () => {
    expect(run(fleet, { policy: spread(4) })).toMatchObject({
      rejected: [{ name: 'c', reasons: ['one more cluster with region=east would exceed maxSkew 1'] }],
      shortfall: { clusters: 1 },
    });
    expect(names(run(fleet, { policy: spread(4, { whenUnsatisfiable: 'ScheduleAnyway' }) }))).toBe('abcd');
    expect(names(run({ ...fleet, e: {} }, { policy: spread(4) }))).toBe('abde');
  });

  it('counts a domain that is down, but not one that the policy leaves out', () => {
    expect(names(run({ ...fleet, d: { ...west, ready: 'False' } }, { policy: spread(3) }))).toBe('a');
    expect(names(run(fleet, { policy: { ...spread(3), ...requiring(inRegion('east')) } }))).toBe('abc');
  });
});

describe('replicas', () => {
  const fleet = { a: { fit: 2 }, b: { fit: 6 }, c: { fit: 12 } };

  it.each<[PlacementRequest, object, number?]>([
    [{ replicas: 10 }, { a: 1, b: 3, c: 6 }],
    [{ replicas: 25 }, { a: 2, b: 6, c: 12 }, 5],
    [{ replicas: 0 }, {}],
    [
      { replicas: 6, weights: { a: 9, b: 1 } },
      { a: 2, b: 4 },
    ],
    [
      { replicas: 4, division: 'StaticWeight' },
      { a: 2, b: 1, c: 1 },
    ],
    [
      { replicas: 15, division: 'Aggregated' },
      { b: 3, c: 12 },
    ],
    [
      { replicas: 5, division: 'Duplicated' },
      { b: 5, c: 5 },
    ],
    [{ replicas: 13, division: 'Duplicated' }, {}, 13],
    [
      { replicas: 13, policy: pickN(2) },
      { a: 2, c: 11 },
    ],
    [{ replicas: 3, policy: pickN(1), current: { c: 1 } }, { c: 3 }],
    [{ replicas: 5, division: 'Duplicated', current: { a: 1 } }, { a: 3, b: 5, c: 5 }, 2],
    [{ replicas: 5, division: 'Duplicated', current: { a: 1 }, policy: pickN(1) }, { b: 5 }],
  ])('divides %j as %j', (request, shares, shortfall) => {
    const placement = run(fleet, request);
    expect([figures(placement, 'replicas'), placement.shortfall?.replicas]).toEqual([shares, shortfall]);
  });

  it.each<[Sketch, object]>([
    [{ fit: 0 }, { a: 4, b: 2 }],
    [tainted('NoSchedule'), { a: 4, b: 2 }],
    [{ cost: '9' }, { a: 4, b: 2 }],
    [tainted('NoExecute'), { b: 6 }],
    [west, { b: 6 }],
    [{ ready: 'Unknown' }, { b: 6 }],
  ])('with 4 running in a cluster that is %j, scales to %j', (change, shares) => {
    const good = { ...east, cost: '1' };
    const policy = requiring({ ...inRegion('east'), ...costing('Lt', '2') });
    const placement = run({ a: { ...good, ...change }, b: good }, { policy, replicas: 6, current: { a: 4 } });
    expect(figures(placement, 'replicas')).toEqual(shares);
  });
});

describe('current replicas', () => {
  const ago = (seconds: number) => NOW - seconds * 1000;
  const scale = (a: Sketch, request?: PlacementRequest) =>
    run({ a, b: {} }, { replicas: 6, current: { a: 4 }, ...request });

  it.each<[Sketch, secondsLeft: number]>([
    [{ ready: 'Unknown', readyChangedAt: ago(8), observedAt: ago(48) }, 292],
    [{ ready: 'False', readyChangedAt: ago(299) }, 1],
    [{ observedAt: ago(400) }, 200],
    [{ ready: 'Unknown', readyChangedAt: ago(1), observedAt: ago(590) }, 10],
    [{ ready: 'Unknown', readyChangedAt: ago(5), observedAt: undefined }, 295],
  ])('stay in a cluster that is %j for another %d s, and none is added', (a, secondsLeft) => {
    const decision = scale(a);
    expect([figures(decision, 'replicas'), decision.moves]).toEqual([{ a: 4, b: 2 }, []]);
    expect(decision.selected[0]!.tolerated?.until).toBe(new Date(ago(-secondsLeft)).toISOString());
    expect(figures(scale(a, { tolerationSeconds: 300 - secondsLeft }), 'replicas')).toEqual({ b: 6 });
  });

  it('stay in a cluster that has not reported its APIs, and leave one that lacks a kind', () => {
    const request = { replicas: 4, apiKinds: ['v1/Pod'] };
    expect(scale({}, request).moves).toEqual([]);
    expect(scale({ apiKinds: new Set() }, request).moves).toMatchObject([{ from: 'a', replicas: 4 }]);
  });

  it('keep a PickN cluster through an outage, with a score within the weight', () => {
    const a: Sketch = { ready: 'Unknown', readyChangedAt: ago(8), cost: '9' };
    const policy = { ...pickN(1), ...preferring([10, byCost('Ascending')]) };
    const decision = run({ a, b: { cost: '1' }, c: { cost: '2' } }, { policy, current: { a: 4 } });
    expect([figures(decision, 'score'), decision.moves]).toEqual([{ a: 0 }, []]);
  });

  it('are listed with the reasons when they leave', () => {
    const fleet = { a: { ready: 'False' as const }, b: tainted('NoExecute'), c: {} };
    expect(run(fleet, { replicas: 3, current: { gone: 1, c: 5, b: 2, a: 4 } }).moves).toEqual([
      {
        from: 'a',
        replicas: 4,
        reasons: ['Ready is False', 'not eligible for tolerationSeconds (300) or longer'],
      },
      { from: 'b', replicas: 2, reasons: ['untolerated taint team=ml:NoExecute'] },
      { from: 'c', replicas: 2, reasons: ['scaled down to 3'] },
      { from: 'gone', replicas: 1, reasons: ['no cluster of this name is registered'] },
    ]);
  });
});

describe('any fleet', () => {
  const RUNS = { seed: 4, numRuns: 500 };
  const name = fc.constantFrom(...'abcdefgh');
  const sketch = fc.record({
    labels: fc.record({ region: fc.constantFrom('east', 'west', 'north') }, { requiredKeys: [] }),
    ready: fc.constantFrom('True', 'True', 'True', 'False'),
    cost: fc.constantFrom(undefined, '1', '2', '5'),
    fit: fc.nat(8),
  });
  const fleets = fc.dictionary(name, sketch, { minKeys: 3 });
  const preferred = preferring([50, byCost('Ascending')]);

  it('is placed alike in any order, with each cluster either selected or given a reason', () => {
    const policy = fc.oneof(
      fc.constant(preferred),
      fc
        .tuple(fc.nat(5), fc.subarray([{ topologyKey: 'region' }]))
        .map(([count, topologySpreadConstraints]) => ({
          ...pickN(count),
          ...preferred,
          topologySpreadConstraints,
        })),
    );
    const requests = fc.record({
      policy,
      replicas: fc.nat(20),
      division: fc.constantFrom(...DIVISIONS),
      current: fc.dictionary(name, fc.nat(4), { maxKeys: 3 }),
    });
    const orders = fleets.chain((fleet) => {
      const entries = Object.entries(fleet);
      return fc.tuple(fc.constant(fleet), fc.shuffledSubarray(entries, { minLength: entries.length }));
    });
    fc.assert(
      fc.property(orders, requests, ([fleet, shuffled], request) => {
        const placement = run(fleet, request);
        expect(run(Object.fromEntries(shuffled), request)).toEqual(placement);
        const explained = placement.rejected.filter(({ reasons }) => reasons.length > 0);
        const accounted = [...placement.selected, ...explained].map((each) => each.name);
        expect(accounted.sort()).toEqual(Object.keys(fleet).sort());
      }),
      RUNS,
    );
  });

  it('falls short under PickN only by what the roomiest N could not hold either', () => {
    fc.assert(
      fc.property(fleets, fc.nat(5), fc.nat(30), (fleet, count, replicas) => {
        const rooms = Object.values(fleet).map(({ ready, fit }) => (ready === 'True' ? fit : 0));
        const most = rooms
          .sort((a, b) => b - a)
          .slice(0, count)
          .reduce((sum, room) => sum + room, 0);
        const { shortfall } = run(fleet, { policy: { ...pickN(count), ...preferred }, replicas });
        expect(shortfall?.replicas ?? 0).toBe(Math.max(0, replicas - most));
      }),
      RUNS,
    );
  });
});

import fc from 'fast-check';
import { expect, it } from 'vitest';
import { LabelMatcher } from '../kubernetes/label-matcher.js';
import { finish } from '../steps.js';
import { ExistingPods } from './existing-pods.js';
import type { PodCensus, PodQuery } from './pod-census.js';
import { NO_NODE } from './pod-counts.js';
import { podReader } from './pod-info.js';

const PODS = Array.from({ length: 700 }, (_, index) =>
  podReader('per-container')({ metadata: { labels: { team: `${index % 3}` } } }),
);

/** Counts two of the three teams, and how often it is asked to search. */
function byTeam() {
  const query = {
    identity: {},
    searches: 0,
    candidatesIn(layer) {
      query.searches++;
      return layer.mayMatch(LabelMatcher.of([]));
    },
    headingsOf: ({ labels }) => (labels.team === '0' ? [] : [labels.team!]),
  } satisfies PodQuery & { searches: number };
  return query;
}

function withPods(count: number) {
  const pods = new ExistingPods();
  PODS.slice(0, count).forEach((pod, index) => pods.add(pod, index % 5, 1));
  return pods;
}

const contentOf = (census: PodCensus) => ['0', '1', '2'].map((team) => census.under(team));

it('comes to the count of the present, whatever changes during its pauses and after them', () => {
  const change = fc.record({
    pod: fc.constantFrom(1, 2, 250, 251, 599, 650),
    node: fc.integer({ min: NO_NODE, max: 4 }),
    removes: fc.boolean(),
  });
  const property = fc.property(fc.array(fc.array(change), { minLength: 6, maxLength: 6 }), (pauses) => {
    const [pods, query] = [withPods(600), byTeam()];
    const steps = pods.countAhead(query);
    for (const changes of pauses) {
      steps.next();
      for (const { pod, node, removes } of changes) {
        if (!removes) pods.add(PODS[pod]!, node, 2);
        else
          for (const [on, count] of [...(pods.countsOf(PODS[pod]!) ?? [])]) pods.add(PODS[pod]!, on, -count);
      }
    }
    expect(contentOf(pods.count(query))).toEqual(contentOf(pods.count(byTeam())));
    expect(query.searches).toBe(1);
  });
  fc.assert(property, { seed: 1, numRuns: 200 });
});

it('counts again from the start when more has changed than the journal keeps', () => {
  const [pods, query] = [withPods(600), byTeam()];
  const steps = pods.countAhead(query);
  steps.next();
  steps.next();
  for (let change = 0; change < 3000; change++) pods.add(PODS[1]!, 1, 1);
  finish(steps);
  expect([pods.count(query).under('1').get(1), query.searches]).toEqual([3040, 2]);
});

it("leaves a parent's count as it is when a layer has other pods", () => {
  const [pods, query] = [withPods(600), byTeam()];
  const layer = new ExistingPods(pods);
  layer.add(PODS[1]!, 1, -1);
  layer.add(PODS[601]!, 0, 5);
  finish(layer.countAhead(query));
  const [inLayer, inParent] = [layer, pods].map((each) => each.count(query).under('1'));
  expect([inLayer!.get(0), inLayer!.get(1), inParent!.get(0), inParent!.get(1)]).toEqual([45, 39, 40, 40]);
});

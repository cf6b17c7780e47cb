import { describe, expect, it } from 'vitest';
import type { Summary } from '../summary/summary.js';
import { historyEntry } from './entry.js';
import { FleetHistory } from './fleet-history.js';
import { peaksLeft, worstOf } from './peaks.js';
import { sampleOf } from './sample.js';

const MINUTE = 60_000;
const READY = { type: 'Ready', status: 'True', reason: 'ApiServerHealthy', message: '' } as const;

function summary(requested: number, ready = 2, resource = 'pods'): Summary {
  const [all, free] = ['8', String(8 - requested)];
  return {
    nodeCounts: { all: 2, ready, virtual: 0 },
    resources: {
      [resource]: {
        total: all,
        allocatable: all,
        requested: String(requested),
        available: free,
        schedulable: free,
        pending: '0',
      },
    },
    stale: [],
    errors: {},
    conditions: [{ ...READY, lastTransitionTime: '' }],
  };
}

const worstBetween = (before: Summary, after: Summary, end = after) =>
  worstOf(peaksLeft(before, after), {
    nodeCount: end.nodeCounts!.all,
    readyNodeCount: end.nodeCounts!.ready,
    resources: end.resources!,
  });

describe('peaks', () => {
  it('are left by figures that get better, and shown only if the period ends better', () => {
    expect(worstBetween(summary(8, 0), summary(1))).toEqual({
      readyNodeCount: 0,
      mostDown: { nodeCount: 2, readyNodeCount: 0 },
      resources: {
        pods: { requested: '8', schedulable: '0', fullest: { requested: '8', allocatable: '8' } },
      },
    });
    expect(peaksLeft(summary(1), summary(8, 0))).toBeNull();
    expect(worstBetween(summary(5), summary(1), summary(6))).toBeUndefined();
  });

  it('take a resource that comes or goes for none, and first figures for nothing', () => {
    expect(worstBetween(summary(3, 2, 'a.io/gpu'), summary(0, 2, 'b.io/gpu'))!.resources).toEqual({
      'a.io/gpu': { requested: '3', fullest: { requested: '3', allocatable: '8' } },
      'b.io/gpu': { allocatable: '0', schedulable: '0' },
    });
    expect(peaksLeft({}, summary(1))).toBeNull();
  });
});

describe('a lapse', () => {
  const entry = (since: number, isOfHub: boolean) =>
    historyEntry(summary(1), summary(2), { now: 4.5 * MINUTE, isOverdue: false, lapse: { since, isOfHub } });

  it('makes the figures before it stale from its start, between two events', () => {
    const { samples, events } = entry(1.5 * MINUTE, true);
    expect(
      samples.map(({ time, stale, figures }) => [time.getTime() / MINUTE, stale, figures.resources.pods![2]]),
    ).toEqual([
      [1, true, '1'],
      [4, false, '2'],
    ]);
    expect(events.map(({ time, event }) => [time.getTime() / MINUTE, event.reason])).toEqual([
      [1.5, 'HubUnavailable'],
      [4.5, 'ApiServerHealthy'],
    ]);
  });

  it('marks the one sample if it lies within a period, and does not blame the hub without cause', () => {
    expect(entry(4.2 * MINUTE, false)).toMatchObject({
      samples: [{ stale: false, wasStale: true }],
      events: [],
    });
  });
});

it("sums the samples in force at each step's end, and counts a cluster from its first figures", () => {
  const history = new FleetHistory(10 * MINUTE, 10 * MINUTE, 45 * MINUTE);
  history.add([
    sampleOf(summary(1), 0, false),
    sampleOf(summary(2), 21 * MINUTE, true),
    sampleOf(summary(3), 35 * MINUTE, false),
  ]);
  history.add([sampleOf(summary(4), 25 * MINUTE, false)]);
  expect(
    history
      .samples()
      .map(({ clusterCount, staleClusterCount, resources }) => [
        clusterCount,
        staleClusterCount,
        resources.pods!.requested,
      ]),
  ).toEqual([
    [1, 0, '1'],
    [2, 1, '6'],
    [2, 1, '7'],
    [2, 0, '7'],
  ]);
});

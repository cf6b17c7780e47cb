import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { node, pod } from '../../../test/builders/objects.js';
import { MemoryCluster } from '../../../test/builders/replicas.js';
import { type Arrival, type Inbox, receive, type SectionArrival } from './inbox.js';
import { SECTIONS } from './sections.js';

const RULES = { readyAfterMs: 30_000, staleAfterMs: 40_000 };
const FAILED: SectionArrival = { form: 'failed', error: { reason: 'Forbidden', message: '' } };
const WHOLE: SectionArrival = { form: 'whole', digest: '0', bytes: 100 };

function arrival(sections: Partial<Arrival['sections']>, healthy?: boolean): Arrival {
  const failed = Object.fromEntries(SECTIONS.map((name) => [name, FAILED])) as Arrival['sections'];
  return { healthy, sections: { ...failed, ...sections } };
}

function accepted(before: Inbox | undefined, next: Arrival, now: number) {
  const verdict = receive(before, next, now, RULES);
  if (verdict.outcome !== 'accepted') throw new Error(verdict.outcome);
  return verdict.inbox;
}

describe('the inbox', () => {
  it('keeps the last good nodes and the last consistent snapshot, however many snapshots pile up', async () => {
    const size = fc.option(fc.nat(3), { nil: undefined, freq: 3 });
    const property = fc.asyncProperty(
      fc.array(fc.record({ nodes: size, pods: size }), { minLength: 1 }),
      async (snapshots) => {
        const cluster = new MemoryCluster();
        for (const { nodes, pods } of snapshots) {
          cluster.push({
            nodes:
              nodes === undefined ? null : { items: Array.from({ length: nodes }, (_, i) => node(`n${i}`)) },
            pods: pods === undefined ? null : { items: [pod(undefined, { cpu: String(pods) })] },
          });
        }
        const summary = await cluster.summarise();

        const pair = snapshots.findLast(({ nodes, pods }) => nodes !== undefined && pods !== undefined);
        expect(summary.nodeCounts?.all).toBe(snapshots.findLast(({ nodes }) => nodes !== undefined)?.nodes);
        expect([summary.resources?.cpu?.total, summary.resources?.cpu?.pending]).toEqual(
          pair ? [`${pair.nodes! * 4000}m`, `${pair.pods! * 1000}m`] : [undefined, undefined],
        );
        expect(summary.stale.includes('table')).toBe(pair !== undefined && pair !== snapshots.at(-1));
      },
    );
    await fc.assert(property, { seed: 6, numRuns: 300 });
  });

  it('asks for the whole section once its changes cost more than that would', () => {
    let inbox = accepted(undefined, arrival({ pods: WHOLE }), 0);
    const change = (step: number) =>
      arrival({ pods: { form: 'changes', base: String(step - 1), digest: String(step), bytes: 10_000 } });
    for (const step of [1, 2, 3]) inbox = accepted(inbox, change(step), 0);
    expect(receive(inbox, change(4), 0, RULES)).toEqual({ outcome: 'resend', sections: ['pods'] });
  });

  it('asks for the pods whole from a sender that reports other fields than their log has', () => {
    const older = accepted(undefined, arrival({ nodes: WHOLE, pods: WHOLE }), 0);
    const unchanged = { form: 'unchanged', digest: '0' } as const;
    const heartbeat = arrival({ nodes: unchanged, pods: unchanged });
    expect(receive(older, heartbeat, 0, RULES).outcome).toBe('accepted');
    expect(receive(older, { ...heartbeat, capabilities: ['podPriority'] }, 0, RULES)).toEqual({
      outcome: 'resend',
      sections: ['pods'],
    });
  });

  it('stores nothing for an optional section that has never been reported', async () => {
    const cluster = new MemoryCluster();
    cluster.push({ nodes: { items: [] }, limitRanges: { items: [] } });
    cluster.push({ nodes: { items: [] } });
    expect(Object.keys((await cluster.summarise()).errors)).toEqual(['pods', 'limitRanges']);
    cluster.push({});
    expect(cluster.inbox!.health.ready).toBe(false);
  });

  it('forgets an optional section that is switched off, and keeps one that fails', async () => {
    const cluster = new MemoryCluster();
    cluster.push({ namespaces: { items: [] }, limitRanges: { items: [] } });
    await cluster.summarise();
    cluster.push({
      namespaces: { error: { reason: 'Disabled' } },
      limitRanges: { error: { reason: 'Forbidden' } },
    });
    expect(await cluster.summarise()).toMatchObject({
      stale: ['limitRanges'],
      errors: { namespaces: { reason: 'Disabled' } },
    });
    expect(cluster.worker.list('namespaces')).toBeUndefined();
  });

  it('goes back with a clock that was far ahead, and keeps a failed section older than the rest', () => {
    const ahead = accepted(undefined, arrival({ nodes: WHOLE, pods: WHOLE }), 3_600_000);
    const { receivedAt, held, pair } = accepted(ahead, arrival({ nodes: WHOLE }), 9000);
    expect([receivedAt, held.nodes?.observedAt, pair?.observedAt]).toEqual([9001, 9001, 9000]);
    expect(accepted(ahead, arrival({}), 3_599_000).receivedAt).toBe(3_600_001);
  });

  it.each<[string, [second: number, healthy: boolean][], boolean]>([
    ['the first report', [[0, false]], false],
    [
      '29 s of bad reports',
      [
        [0, true],
        [10, false],
        [39, false],
      ],
      true,
    ],
    [
      '30 s of bad reports',
      [
        [0, true],
        [10, false],
        [40, false],
      ],
      false,
    ],
    [
      'bad reports with a good one between',
      [
        [0, true],
        [10, false],
        [30, true],
        [40, false],
        [60, false],
      ],
      true,
    ],
    [
      'one good report after bad ones',
      [
        [0, false],
        [10, true],
      ],
      false,
    ],
    [
      'the first report after a silence',
      [
        [0, true],
        [50, false],
      ],
      false,
    ],
  ])('after %s is ready: %j gives %s', (_title, reports, ready) => {
    let inbox: Inbox | undefined;
    for (const [second, healthy] of reports)
      inbox = accepted(inbox, arrival({}, healthy), 1e6 + second * 1000);
    expect(inbox?.health.ready).toBe(ready);
  });
});

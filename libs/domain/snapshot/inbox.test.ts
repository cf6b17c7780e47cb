import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { node, pod } from '../../../test/builders/objects.js';
import { type Arrival, type Inbox, liveChains, receive, type SectionArrival } from './inbox.js';
import { groupPods } from './identical-pods.js';
import { SECTIONS } from './sections.js';
import { type StoredPiece, summarise } from '../summary/summarise.js';
import { nextSummary } from '../summary/summary.js';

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
  it('keeps the last good nodes and the last good pair, however many snapshots pile up', () => {
    const size = fc.option(fc.nat(3), { nil: undefined, freq: 3 });
    const property = fc.property(
      fc.array(fc.record({ nodes: size, pods: size }), { minLength: 1 }),
      (snapshots) => {
        let inbox: Inbox | undefined;
        let pieces: StoredPiece[] = [];
        for (const { nodes, pods } of snapshots) {
          const form = (count?: number) => (count === undefined ? FAILED : WHOLE);
          inbox = accepted(inbox, arrival({ nodes: form(nodes), pods: form(pods) }), 0);
          const { version } = inbox;
          const chains = liveChains(inbox);
          const added: StoredPiece[] = [
            {
              section: 'nodes',
              version,
              piece: { items: Array.from({ length: nodes ?? 0 }, (_, i) => node(`n${i}`)) },
            },
            {
              section: 'pods',
              version,
              piece: { items: groupPods([pod(undefined, { cpu: String(pods ?? 0) })]) },
            },
          ];
          pieces = [...pieces, ...added].filter((each) =>
            chains.some(([name, { first }]) => name === each.section && first === each.version),
          );
        }
        const { figures } = summarise({ inbox: inbox!, summarisedVersion: 0, pieces });
        const summary = nextSummary(undefined, { inbox: inbox!, silent: false, figures }, 0);

        const pair = snapshots.findLast(({ nodes, pods }) => nodes !== undefined && pods !== undefined);
        expect(summary.nodeCounts?.all).toBe(snapshots.findLast(({ nodes }) => nodes !== undefined)?.nodes);
        expect([summary.resources?.cpu?.total, summary.resources?.cpu?.pending]).toEqual(
          pair ? [`${pair.nodes! * 4000}m`, `${pair.pods! * 1000}m`] : [undefined, undefined],
        );
        expect(summary.stale.includes('table')).toBe(pair !== undefined && pair !== snapshots.at(-1));
      },
    );
    fc.assert(property, { seed: 6, numRuns: 300 });
  });

  it('asks for the whole section once its changes cost more than that would', () => {
    let inbox = accepted(undefined, arrival({ pods: WHOLE }), 0);
    const change = (step: number) =>
      arrival({ pods: { form: 'changes', base: String(step - 1), digest: String(step), bytes: 8000 } });
    for (const step of [1, 2, 3]) inbox = accepted(inbox, change(step), 0);
    expect(receive(inbox, change(4), 0, RULES)).toEqual({ outcome: 'resend', sections: ['pods'] });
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

import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { node, pod } from '../../../test/builders/objects.js';
import { stored } from '../../../test/builders/reservations.js';
import { contentsOf, observedList, reportedContents, template } from '../../../test/builders/workloads.js';
import type { Labels, Pod, ResourceList } from '../kubernetes/objects.js';
import { finish } from '../steps.js';
import { drain, drainRulesOf } from './drain.js';
import {
  POD_SET_LABEL,
  progressOf,
  RESERVATION_LABEL,
  type StoredReservation,
  total,
} from './reservation.js';

const GPU = 'nvidia.com/gpu';
const cluster = (pods: Pod[] = []) => contentsOf([node('n', { cpu: '100', [GPU]: '64' })], pods);
const pods = (count: number, requests: ResourceList, labels: Labels, metadata = {}): Pod[] =>
  Array<Pod>(count).fill(pod('n', requests, { metadata: { labels, ...metadata } }));
const labelled = (labels: Labels = {}) => ({ [RESERVATION_LABEL]: 'r', ...labels });

/** Stores the progress as a worker does, and gives each reservation's `bound`. */
function drained(reservations: StoredReservation[], ...existing: Pod[][]) {
  const state = reportedContents([node('n')], existing.flat()).state!.value;
  const draining = reservations.map((each) => {
    const rules = drainRulesOf(each);
    const selected = state.pods.all().filter(({ pod }) => rules.matcher.selector.selects(pod));
    return { rules, progress: progressOf(each), pods: selected.map(({ pod }) => pod) };
  });
  return finish(drain(state, draining)).map((progress, index) => {
    Object.assign(reservations[index]!, { progress, bound: total(progress.bound) });
    return progress.bound;
  });
}

describe('a pod with the label', () => {
  const [LAUNCHER, WORKER] = [{ cpu: '100m' }, { cpu: '4', [GPU]: '8' }];
  const training = () =>
    stored(cluster(), { launcher: [1, template(LAUNCHER)], worker: [2, template(WORKER)] });

  it.each([
    ['two launchers release no worker', pods(2, LAUNCHER, labelled()), [1, 0]],
    ['three workers release no launcher', pods(3, WORKER, labelled()), [0, 2]],
    ['a sidecar leaves a launcher a launcher', pods(2, { cpu: '5' }, labelled()), [1, 0]],
    ['a sidecar leaves a worker a worker', pods(1, { ...WORKER, cpu: '4100m' }, labelled()), [0, 1]],
    ['a tiny pod is neither', pods(1, { cpu: '10m' }, labelled()), [0, 0]],
    [
      'a pod is of the pod set that it names',
      pods(1, WORKER, labelled({ [POD_SET_LABEL]: 'launcher' })),
      [1, 0],
    ],
    ['but not if it is much smaller', pods(1, LAUNCHER, labelled({ [POD_SET_LABEL]: 'worker' })), [0, 0]],
    [
      'a terminating pod is neither',
      pods(1, WORKER, labelled(), { deletionTimestamp: '2026-01-01T00:00:00Z' }),
      [0, 0],
    ],
  ])('%s', (_title, existing, bound) => {
    expect(drained([training()], existing)).toEqual([bound]);
  });

  it('is told by its DRA claims, unless its agent does not report those', () => {
    const claiming = (name: string) => ({
      resourceClaims: [{ name: 'gpus', resourceClaimTemplateName: name }],
    });
    const gang = () =>
      stored(cluster(), {
        launcher: [1, template(LAUNCHER)],
        worker: [2, template(LAUNCHER, claiming('eight'))],
      });
    const podWith = (spec: object) => pod('n', LAUNCHER, { metadata: { labels: labelled() }, spec });
    const after = (spec: object) => drained([gang()], [podWith(spec), podWith(spec)])[0];
    expect([{}, claiming('one'), claiming('eight')].map(after)).toEqual([
      [1, 0],
      [1, 0],
      [0, 2],
    ]);
    const [ofOlderAgent] = cluster([podWith({})]).state!.value.pods.all();
    expect(drainRulesOf(gang()).matcher.matchOf(ofOlderAgent!.pod)).toBe('0,1');
  });

  it("is told by its template's labels before its size", () => {
    const role = (name: string, cpu: number) => template({ cpu }, {}, { labels: { role: name } });
    const gang = stored(cluster(), { head: [1, role('head', 1)], worker: [2, role('worker', 2)] });
    expect(drained([gang], pods(1, { cpu: '3' }, labelled({ role: 'head' })))).toEqual([[1, 0]]);
  });

  it('releases only what is certain where pod sets look the same and schedule differently', () => {
    const on = (pool: string) => template({ cpu: 1 }, { nodeSelector: { pool } });
    const gang = stored(cluster(), { master: [1, on('a')], worker: [4, on('b')] });
    const after = (count: number) => drained([gang], pods(count, { cpu: '1' }, labelled()))[0];
    expect([1, 3, 5].map(after)).toEqual([
      [0, 0],
      [0, 2],
      [1, 4],
    ]);
  });

  it('releases one place where they also schedule alike', () => {
    const gang = stored(cluster(), { master: [1, template({ cpu: 1 })], worker: [4, template({ cpu: 1 })] });
    expect(drained([gang], pods(3, { cpu: '1' }, labelled()))).toEqual([[1, 2]]);
  });

  it("is measured against the replica with its LimitRange's defaults, and may be a little smaller", () => {
    const limits = [{ type: 'Container', defaultRequest: { cpu: '2' } }];
    const limitRanges = observedList([{ metadata: { name: 'l', namespace: 'a' }, spec: { limits } }]);
    const after = (cpu: string) => {
      const reservation = stored(
        { ...cluster(), limitRanges },
        { main: [1, template({}, {}, { namespace: 'a' })] },
      );
      return drained([reservation], pods(1, { cpu }, labelled()))[0]![0];
    };
    expect(['100m', '1400m', '1500m', '2'].map(after)).toEqual([0, 0, 1, 1]);
  });

  it("counts as pending only in its pod set's namespace, and only up to what is held", () => {
    const waiting = (count: number, namespace: string) =>
      Array<Pod>(count).fill(pod(undefined, WORKER, { metadata: { namespace, labels: labelled() } }));
    const pending = (...existing: Pod[][]) => {
      const gang = training();
      drained([gang], ...existing);
      return gang.progress!.pending;
    };
    expect(pending(waiting(5, 'default'), pods(1, WORKER, labelled()))).toEqual([0, 1]);
    expect(pending(waiting(1, 'other'))).toEqual([0, 0]);
  });

  it('goes on from the count of a reservation of an earlier format', () => {
    const earlier = {
      ...stored(cluster(), { main: [3, template({ cpu: 1 })] }),
      copies: null,
      bound: 2,
      progress: null,
      atGrant: null,
    };
    expect([1, 3].map((count) => drained([earlier], pods(count, { cpu: '1' }, labelled()))[0])).toEqual([
      [2],
      [3],
    ]);
  });
});

describe('a pod that a selector finds', () => {
  const LABELS = { app: 'web', tier: 'front' };
  const web = (count: number, labels: Labels = {}, cpu = '1') =>
    pods(count, { cpu }, { ...LABELS, ...labels });
  const reserve = (
    id: string,
    count: number,
    existing: Pod[],
    others: StoredReservation[] = [],
    matchLabels: Labels = { app: 'web' },
  ) =>
    stored(
      cluster(existing),
      { main: [count, template({ cpu: 1 }, {}, { labels: LABELS })] },
      { id, others, selector: { matchLabels } },
    );

  it('is not new if it replaces a smaller one', () => {
    const reservation = reserve('r', 2, web(4, {}, '100m'));
    expect(drained([reservation], web(1, {}, '100m'), web(3))).toEqual([[0]]);
    expect(drained([reservation], web(5))).toEqual([[1]]);
  });

  it('is not new if it replaces one that was terminating at the grant', () => {
    const leaving = pods(1, { cpu: '1' }, LABELS, { deletionTimestamp: '2026-01-01T00:00:00Z' });
    expect(drained([reserve('r', 2, [...web(3), ...leaving])], web(4))).toEqual([[0]]);
  });

  it("does not count in another namespace, or with another reservation's label", () => {
    const elsewhere = pods(1, { cpu: '1' }, LABELS, { namespace: 'other' });
    expect(drained([reserve('s', 2, [])], elsewhere, web(1, labelled()))).toEqual([[0]]);
  });

  it('drains one of two reservations when the label of the first is left over in the template', () => {
    const main: [number, object] = [2, template({ cpu: 1 }, {}, { labels: labelled(LABELS) })];
    const first = stored(cluster(), { main });
    drained([first], web(1, labelled()));
    const options = { id: 's', others: [first], selector: { matchLabels: LABELS } };
    const second = stored(cluster(web(1, labelled())), { main }, options);
    expect(drained([first, second], web(3, labelled()))).toEqual([[2], [1]]);
  });

  it('is left to a newer reservation when the older is released unused', () => {
    const first = reserve('a', 2, []);
    expect(drained([reserve('b', 2, [], [first])], web(2))).toEqual([[2]]);
  });

  it('drains two gangs with one selector in turn, each pod set by itself', () => {
    const sets = {
      launcher: [1, template({ cpu: '100m' })],
      worker: [2, template({ cpu: 4 })],
    } satisfies Parameters<typeof stored>[1];
    const both = ['a', 'b'].map((id) =>
      stored(cluster(), sets, { id, selector: { matchLabels: { app: 'web' } } }),
    );
    expect(drained(both, web(2, {}, '100m'), web(3, {}, '4'))).toEqual([
      [1, 2],
      [1, 1],
    ]);
  });

  it('drains exactly one place, whatever grants, pods and releases of drained ones came before', () => {
    const step = fc.tuple(
      fc.constantFrom('reserve', 'bind', 'release'),
      fc.integer({ min: 1, max: 3 }),
      fc.boolean(),
    );
    const property = fc.property(fc.nat(3), fc.array(step, { maxLength: 14 }), (running, steps) => {
      let [live, owed]: [StoredReservation[], number] = [[], 0];
      for (const [index, [action, count, byTier]] of steps.entries()) {
        if (action === 'reserve') {
          live.push(
            reserve(`r${index}`, count, web(running), live, byTier ? { tier: 'front' } : { app: 'web' }),
          );
          owed += count;
        } else if (action === 'bind') {
          running += count;
          owed = Math.max(0, owed - count);
        } else live = live.filter(({ bound, replicas }) => bound < replicas);
        drained(live, web(running));
        expect(total(live.map(({ replicas, bound }) => replicas - bound))).toBe(owed);
      }
    });
    fc.assert(property, { seed: 11, numRuns: 150 });
  });
});

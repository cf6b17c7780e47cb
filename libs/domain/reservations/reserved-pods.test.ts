import { expect, it } from 'vitest';
import { node, pod } from '../../../test/builders/objects.js';
import { stored } from '../../../test/builders/reservations.js';
import { contentsOf, observedList, prepared, template } from '../../../test/builders/workloads.js';
import type { ClusterContents } from '../cluster/cluster-contents.js';
import { podReader } from '../cluster/pod-info.js';
import { fit } from '../fit/fit.js';
import { AssumedPods } from './assumed-pods.js';
import { RESERVATION_LABEL, type StoredReservation } from './reservation.js';
import { reservedPodsOf } from './reserved-pods.js';
import { podSetLabelsOf, templatesOf } from './reserved-workload.js';

const podOf = podReader('per-container');

function freeCpus(contents: ClusterContents, reservation: StoredReservation, names: string[]) {
  const options = { reserved: reservedPodsOf(reservation), assumed: new AssumedPods(contents.state!.value) };
  const on = (name: string) =>
    prepared(template({ cpu: 1 }, { nodeSelector: { 'kubernetes.io/hostname': name } }));
  return () => names.map((name) => fit(contents, on(name), options).replicas);
}

it("keeps a gang's displaced pod in its rack while that has room, and holds room elsewhere after that", () => {
  const contents = contentsOf([
    node('a', { cpu: '8' }, { labels: { rack: 'other' } }),
    ...['b', 'c'].map((name) => node(name, {}, { labels: { rack: 'own' } })),
  ]);
  const gang = stored(
    contents,
    { main: [1, template({ cpu: 3 })] },
    { topologyKey: 'rack', nodes: [[['b', 1]]] },
  );
  const free = freeCpus(contents, gang, ['a', 'b', 'c']);
  expect(free()).toEqual([8, 1, 4]);
  contents.state!.value.removeNode('b');
  expect(free()).toEqual([8, 0, 1]);
  contents.state!.value.removeNode('c');
  expect(free()).toEqual([5, 0, 0]);
});

it("leaves a worker's place held when the launcher is bound to its node", () => {
  const nodes = [node('a'), node('b'), node('c', { cpu: '8' })];
  const sets = {
    launcher: [1, template({ cpu: 1 })],
    worker: [1, template({ cpu: 3 })],
  } satisfies Parameters<typeof stored>[1];
  const gang = stored(contentsOf(nodes), sets, { nodes: [[['a', 1]], [['b', 1]]] });
  const contents = contentsOf(nodes, [
    pod('b', { cpu: '1' }, { metadata: { labels: { [RESERVATION_LABEL]: 'r' } } }),
  ]);
  const progress = { bound: [1, 0], pending: [0, 0] };
  expect(freeCpus(contents, { ...gang, progress }, ['a', 'b', 'c'])()).toEqual([4, 0, 8]);
});

it("gives a selector's place to a new pod on its node, and not to one that was there", () => {
  const web = pod('a', { cpu: '1' }, { metadata: { labels: { app: 'web' } } });
  const contents = contentsOf([node('a'), node('b')], [web]);
  const reservation = stored(
    contents,
    { main: [2, template({ cpu: 1 })] },
    {
      selector: { matchLabels: { app: 'web' } },
      nodes: [
        [
          ['a', 1],
          ['b', 1],
        ],
      ],
    },
  );
  expect(freeCpus(contents, reservation, ['a', 'b'])()).toEqual([2, 3]);
  contents.state!.value.assume(podOf(web), contents.state!.value.slotFor('a'));
  expect(
    freeCpus(contents, { ...reservation, progress: { bound: [1], pending: [0] } }, ['a', 'b'])(),
  ).toEqual([2, 3]);
});

it.each([
  ['has them', '2', 7],
  ['is too low to have them', '0', 7],
  ['has them and others', '5', 4],
])("charges pending pods once when the quota's use %s", (_title, cpu, replicas) => {
  const quota = { metadata: { name: 'q', namespace: 'a' }, status: { hard: { cpu: '10' }, used: { cpu } } };
  const contents = contentsOf([node('n', { cpu: '64' })], [], { resourceQuotas: observedList([quota]) });
  const manifest = template({ cpu: 1 }, {}, { namespace: 'a' });
  const reserved = reservedPodsOf({
    ...stored(contents, { main: [3, manifest] }),
    progress: { bound: [0], pending: [2] },
  });
  expect(fit(contents, prepared(manifest), { reserved }).replicas).toBe(replicas);
});

it('reads back the parts of a template that it does not know', () => {
  const template = { spec: { containers: [] }, later: [1] };
  expect(templatesOf({ ...template, otherTemplates: [template], podSets: [] })).toEqual([template, template]);
});

it('labels pod sets by index if a name is no label value', () => {
  const { workload } = stored(contentsOf([]), { 'job/a': [1, template()], b: [1, template()] });
  expect(podSetLabelsOf(workload)).toEqual(['0', '1']);
});

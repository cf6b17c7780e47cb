import { expect, it } from 'vitest';
import type { Labels } from '#domain/kubernetes/objects.js';
import { node, pod } from '../builders/objects.js';
import type { BlackBox } from '../support/black-box.js';
import { fleetgauge } from '../support/cli.js';
import { ADMIN_TOKEN } from '../support/hub.js';
import { scratchFiles } from '../support/scratch-files.js';
import { clusterWith, fitIn, fixed, snapshot, template, training } from './scene.js';

const workload = training();
const three = { kind: 'Deployment', metadata: { name: 'web' }, spec: { replicas: 3, template: template() } };
const HOST = 'kubernetes.io/hostname';

export function gangs(box: BlackBox) {
  const save = scratchFiles();
  const run = (line: string) =>
    fleetgauge(line, { env: { FLEETGAUGE_HUB: box.hub.url, FLEETGAUGE_TOKEN: ADMIN_TOKEN } });

  it('is placed whole in one cluster, and says why not in the others', async () => {
    const [small, large] = [await clusterWith(box, [7]), await clusterWith(box, [9])];
    const answer = await box.admin.place({ policy: fixed(small, large), workload });
    expect(answer.selected).toMatchObject([{ name: large, copies: 1, fitCopies: 1 }]);
    expect(answer.selected[0]).not.toHaveProperty('replicas');
    expect(answer.workload!.podSets.map(({ name }) => name)).toEqual(['launcher', 'worker']);
    expect(answer.rejected.find(({ name }) => name === small)!.reasons.join()).toMatch(
      /^no copy fits,.*insufficient cpu/,
    );
  });

  it('is divided, reserved and moved by whole copies', async () => {
    const [a, b] = [await clusterWith(box, [17]), await clusterWith(box, [12])];
    const request = { policy: fixed(a, b), workload };
    expect(await box.admin.place({ ...request, copies: 4, reserve: {} })).toMatchObject({
      reserved: false,
      shortfall: { copies: 1 },
    });
    const { selected } = await box.admin.place({ ...request, copies: 4, current: { [a]: 1 }, reserve: {} });
    expect(selected).toMatchObject(
      [
        { name: a, copies: 3, reservation: { copies: 2, replicas: 6 } },
        { name: b, copies: 1, reservation: { copies: 1, replicas: 3 } },
      ].sort((x, y) => (x.name < y.name ? -1 : 1)),
    );
    const { moves } = await box.admin.place({ ...request, copies: 1, current: { [a]: 3 } });
    expect(moves).toMatchObject([{ from: a, copies: 2, replicas: 6 }]);
  });

  it('holds every pod set, and each pod drains only its own', async () => {
    const cluster = await clusterWith(box, [9]);
    const { id, podLabels, podSets, assignment } = await box.admin.reserve({ cluster, workload });
    expect(podSets![1]!.podLabels).toEqual({ ...podLabels, 'fleetgauge/pod-set': 'worker' });
    expect(assignment!.map(({ podSet }) => podSet)).toEqual(['launcher', 'worker']);
    await expect(box.admin.reserve({ cluster, workload })).rejects.toThrow(/room for 0 copies, not 1/);
    const after = async (...pods: [string, Labels][]) => {
      await box.push(
        cluster,
        snapshot(
          [9],
          pods.map(([cpu, labels]) => pod('n0', { cpu }, { metadata: { labels } })),
        ),
      );
      const left = (await box.admin.getReservation(id)).podSets!.map(({ remaining }) => remaining);
      return [left, await fitIn(box.admin, cluster, template('100m'))];
    };
    expect(await after()).toEqual([[1, 2], 9]);
    expect(await after(['100m', podLabels], ['100m', podLabels])).toEqual([[0, 2], 8]);
    expect(await after(['100m', podLabels], ['4', podSets![1]!.podLabels], ['4100m', podLabels])).toEqual([
      [0, 0],
      8,
    ]);
  });

  it('may be one pod set, whose copies are not split either', async () => {
    const [a, b] = [await clusterWith(box, [5]), await clusterWith(box, [2])];
    const answer = await box.admin.place({ policy: fixed(a, b), workload: three, copies: 2 });
    expect(answer).toMatchObject({
      selected: [{ name: a, copies: 1, replicas: 3, fit: 5, fitCopies: 1 }],
      shortfall: { copies: 1, replicas: 3 },
    });
    const granted = await box.admin.reserve({ cluster: a, workload: three, copies: 1 });
    expect([granted.copies, granted.remaining, await fitIn(box.admin, a)]).toEqual([1, 3, 2]);
  });

  it('is held within one value of topologyKey', async () => {
    const cluster = await box.register();
    const nodes = ['r1', 'r2', 'r2'].map((rack, index) =>
      node(`n${index}`, { cpu: '2' }, { labels: { rack } }),
    );
    await box.push(cluster, { nodes: { items: nodes }, pods: { items: [] } });
    const request = { cluster, workload: three, topologyKey: 'rack' };
    const { assignment } = await box.admin.reserve(request);
    expect(
      assignment![0]!.nodeAffinity.requiredDuringSchedulingIgnoredDuringExecution.nodeSelectorTerms,
    ).toEqual([{ matchExpressions: [{ key: HOST, operator: 'In', values: ['n1', 'n2'] }] }]);
    await expect(box.admin.reserve(request)).rejects.toThrow(/room for 0 copies/);
  });

  it('is reserved without an assignment, and says so, where the pods could crowd each other out', async () => {
    const podSets = [
      { name: 'large', count: 2, template: template('6') },
      { name: 'small', count: 2, template: template('4') },
    ];
    const granted = await box.admin.reserve({
      cluster: await clusterWith(box, [10, 10]),
      workload: { podSets },
    });
    expect(granted).not.toHaveProperty('assignment');
    expect(granted.notEvaluated).toContainEqual(expect.stringContaining('assignment is left out'));
  });

  const ray = {
    apiVersion: 'ray.io/v1',
    kind: 'RayCluster',
    metadata: { name: 'ray' },
    spec: { headGroupSpec: { template: template('100') } },
  };
  const annotations = { 'kueue.x-k8s.io/podset-required-topology': 'rack' };
  const inOneRack = {
    apiVersion: 'batch/v1',
    kind: 'Job',
    metadata: { name: 'job' },
    spec: { parallelism: 3, template: { ...template(), metadata: { annotations } } },
  };
  it.each([
    [[three, ray], 'RayCluster ray is left out'],
    [inOneRack, 'the topology that it requires is not kept'],
  ])(
    'gives way, with a warning, to a request by replicas for one workload, case %#',
    async (given, warning) => {
      const cluster = await clusterWith(box, [9]);
      const request = { policy: fixed(cluster), workload: given };
      const warnings = [expect.stringContaining(warning)];
      expect((await box.admin.place(request)).selected).toEqual([]);
      for (const more of [{ replicas: 3 }, { current: { [cluster]: 3 }, division: 'FreeRoom' as const }])
        expect(await box.admin.place({ ...request, ...more })).toMatchObject({
          selected: [{ replicas: 3 }],
          warnings,
        });
      expect(await box.admin.reserve({ cluster, workload: given, replicas: 2 })).toMatchObject({
        replicas: 2,
        warnings,
      });
    },
  );

  it.each([
    [{ workload, replicas: 1 }, /^replicas: .* has 2 pod sets, .*use copies/],
    [
      { workload: three, topologyKey: 'rack', replicas: 3 },
      /^replicas: .* one topology domain, .*use copies/,
    ],
    [{ workload: three, copies: 400_000 }, /^copies: they come to 1200000 pods/],
    [{ workload: { ...three, spec: { ...three.spec, replicas: 0 } }, copies: 1 }, /^copies: .* has no pods/],
  ])('is refused alike by both routes, case %#', async (body, detail) => {
    for (const { json } of [
      await box.send('POST', '/v1/placements', body),
      await box.send('POST', '/v1/reservations', { ...body, cluster: 'any' }),
    ])
      expect(json).toMatchObject({ status: 400, detail: expect.stringMatching(detail) });
  });

  it('is shown by the command line with its copies and pod sets', async () => {
    const cluster = await clusterWith(box, [17]);
    const { stdout } = await run(
      `place -f ${save({ policy: fixed(cluster), workload })} --copies 2 --reserve 1m`,
    );
    expect(stdout).toMatch(/^CLUSTER +SCORE +COPIES +COPIES FIT /);
    expect(stdout).toMatch(new RegExp(`${cluster} +worker +4 +.*fleetgauge/pod-set=worker`));
    expect((await run(`get reservations --cluster ${cluster}`)).stdout).toMatch(
      / 6\/6 +2 +launcher=2\/2,worker=4\/4 /,
    );
  });
}

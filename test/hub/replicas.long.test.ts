// Every process builds its own copy of a cluster from the stored deltas, whenever it happens to start.
import { expect, it, vi } from 'vitest';
import { ChangingCluster, PROBES } from '../builders/changing-cluster.js';
import { node, pod } from '../builders/objects.js';
import { template } from '../builders/workloads.js';
import { AVAILABLE_CPU, conditionOf, describeHub } from '../support/black-box.js';
import { startServerHub } from '../support/hub.js';
import { lacks } from '../support/programs.js';
import { type Service, until } from '../support/service.js';

const TITLE = 'two api processes and two workers';
const start = () => startServerHub(['--stale-after', '1h'], { apiCount: 2, workerCount: 2 });

async function restart(services: Service[], signal: NodeJS.Signals = 'SIGKILL') {
  await Promise.all(services.map((service) => service.stop(signal)));
  await Promise.all(services.map((service) => service.start()));
}

describeHub(TITLE, !lacks(TITLE, 'initdb', 'redis-server') && start, (box) => {
  const workers = () => box.hub.workers.map(({ service }) => service);

  async function answersOf(api: number, name: string) {
    const { admin } = box.hub.apis[api]!;
    const { revision, resources, fragmentation } = await admin.getCluster(name);
    const fits = await Promise.all(PROBES.map((workload) => admin.fit({ workload, clusters: [name] })));
    const answers = { resources, fragmentation, nodes: await admin.listNodes(name), fits };
    const withoutAges = JSON.stringify(answers, (key, value: unknown) =>
      key === 'observationTime' || value === name ? undefined : value,
    );
    return { revision, answers: JSON.parse(withoutAges) as unknown };
  }

  it('agree with each other, and with the same content sent whole, after every kind of restart', async () => {
    const { hub } = box;
    const member = new ChangingCluster(9);
    const [byDeltas, byWhole, reserving] = [await box.register(), await box.register(), await box.register()];
    const restarts = [
      () => restart([hub.apis[1]!.service]),
      () => restart([hub.apis[0]!.service], 'SIGTERM'),
      () => restart([workers()[0]!]),
      () => restart(workers(), 'SIGTERM'),
      () => restart([hub.redis.service]),
      () => restart([hub.postgres.service], 'SIGQUIT'),
      () => restart(hub.services),
    ];
    for (const name of [byDeltas, reserving]) await box.push(name, member.whole());
    let granted = 0;

    for (const restartSome of restarts) {
      for (let step = 0; step < 6; step++) {
        const change = member.change();
        // The last ones are left in the inbox, or half worked off, when the processes go.
        for (const name of [byDeltas, reserving])
          await (step < 4 ? box.push(name, change) : box.admin.pushSnapshot(name, change));
      }
      await restartSome();
      await until('the hub to be back', () => box.push(byWhole, member.whole(true)));
      const whole = await answersOf(0, byWhole);
      await expect.poll(async () => (await answersOf(0, byDeltas)).answers).toEqual(whole.answers);

      for (const workload of PROBES) {
        const request = { cluster: reserving, workload, replicas: 1, ttlSeconds: 3600 };
        if ((await box.send('POST', '/v1/reservations', request)).status === 201) granted++;
      }
      for (const name of [byDeltas, reserving]) {
        await vi.waitFor(
          async () => expect(await answersOf(1, name)).toEqual(await answersOf(0, name)),
          30_000,
        );
      }
    }

    const { revision } = await box.admin.getCluster(byDeltas);
    expect((await box.push(byDeltas, member.whole(true))).revision).toBe(revision);
    expect(granted).toBeGreaterThan(5);
  }, 400_000);

  const web = (count: number) => ({
    id: 'web',
    ...pod(undefined, { cpu: '1' }),
    counts: [['a', count]] as [string, number][],
  });
  const heartbeat = (digest: string) => ({ nodes: { digest: 'n' }, pods: { digest } });
  const change = (count: number) => ({
    nodes: { digest: 'n' },
    pods: { base: String(count - 1), digest: String(count), changed: [web(count)] },
  });
  const fitIn = async (name: string) =>
    (await box.admin.fit({ workload: template({ cpu: 1 }), clusters: [name] })).clusters[0]!;
  const DELTA_2 =
    "section = 'pods' AND version = 2 AND cluster_id = (SELECT id FROM clusters WHERE name = $1)";

  async function clusterWithTwoDeltas() {
    const name = await box.register();
    await box.push(name, { nodes: { digest: 'n', items: [node('a')] }, pods: { digest: '0', items: [] } });
    for (const count of [1, 2]) await box.push(name, change(count));
    return name;
  }

  it.each([
    ['garbled', `UPDATE inbox_pieces SET payload = '\\x01ff' WHERE ${DELTA_2}`],
    ['missing', `DELETE FROM inbox_pieces WHERE ${DELTA_2}`],
  ])(
    'keep the figures, stale, and ask for the section again when a worker finds a delta %s',
    async (_title, damage) => {
      const name = await clusterWithTwoDeltas();
      await box.hub.postgres.query(damage, [name]);
      await restart(workers());
      const damaged = await box.push(name, change(3));
      expect(damaged.properties[AVAILABLE_CPU]).toMatchObject({ value: '2000m', stale: true });
      expect(conditionOf(damaged, 'PodsCollected')).toMatchObject({ status: 'False', reason: 'Damaged' });

      await expect(box.admin.pushSnapshot(name, heartbeat('3'))).rejects.toMatchObject({
        problem: { resend: ['pods'] },
      });
      const healed = await box.push(name, { nodes: { digest: 'n' }, pods: { digest: '3', items: [web(3)] } });
      expect(healed.properties[AVAILABLE_CPU]).toMatchObject({ value: '1000m', stale: false });
    },
  );

  it('give no count, and ask for the section again, when an api process finds a delta damaged', async () => {
    const [name, other] = [await clusterWithTwoDeltas(), await clusterWithTwoDeltas()];
    await box.hub.postgres.query(`DELETE FROM inbox_pieces WHERE ${DELTA_2}`, [name]);
    await restart([box.hub.service]);
    expect([(await fitIn(name)).replicas, (await fitIn(other)).replicas]).toEqual([undefined, 2]);

    await expect(box.admin.pushSnapshot(name, heartbeat('2'))).rejects.toMatchObject({
      problem: { resend: ['pods'] },
    });
    await box.push(name, { nodes: { digest: 'n' }, pods: { digest: '2', items: [web(2)] } });
    expect((await fitIn(name)).replicas).toBe(2);
  });

  it('work out a summary of an older format again, though its cluster sends nothing', async () => {
    const name = await clusterWithTwoDeltas();
    const ofCluster = 'cluster_id = (SELECT id FROM clusters WHERE name = $1)';
    await box.hub.postgres.query(
      `UPDATE summaries SET summary = replace(summary::text, '"2000m"', '"7m"')::json WHERE ${ofCluster}`,
      [name],
    );
    await box.waitFor(name, ({ properties }) => properties[AVAILABLE_CPU]?.value === '7m');
    await box.hub.postgres.query(`UPDATE observations SET format = format - 1 WHERE ${ofCluster}`, [name]);
    await expect
      .poll(async () => (await box.admin.getCluster(name)).properties[AVAILABLE_CPU]?.value)
      .toBe('2000m');
  });

  it('give a name that was removed and registered again while they looked away none of its old ages', async () => {
    const name = await clusterWithTwoDeltas();
    const [frozen, awake] = [box.hub.apis[1]!, box.hub.apis[0]!];
    await expect.poll(async () => (await frozen.admin.getCluster(name)).lastHeartbeatTime).toBeDefined();
    frozen.service.signal('SIGSTOP');
    await awake.admin.deleteCluster(name);
    await awake.admin.putCluster(name, { labels: { again: 'yes' } });
    frozen.service.signal('SIGCONT');
    await expect.poll(async () => (await frozen.admin.getCluster(name)).labels).toEqual({ again: 'yes' });
    expect(await frozen.admin.getCluster(name)).toEqual(await awake.admin.getCluster(name));
  });
});

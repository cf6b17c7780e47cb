import { expect, it } from 'vitest';
import { FleetgaugeClient } from '#client/client.js';
import type { BlackBox } from '../support/black-box.js';
import { pod } from '../builders/objects.js';
import { clusterWith, fitIn, snapshot, statusOf, template } from './scene.js';

const workload = template();

export function reservations(box: BlackBox) {
  const reserve = (cluster: string, replicas: number, rest = {}) =>
    box.admin.reserve({ cluster, workload, replicas, ...rest });

  it('grants exactly one of two reservations of 4 for 4 free, and says why the other fails', async () => {
    const cluster = await clusterWith(box, [4]);
    const body = { cluster, workload, replicas: 4, ttlSeconds: 60 };
    const answers = await Promise.all([1, 2].map(() => box.send('POST', '/v1/reservations', body)));
    const [granted, refused] = answers.sort((a, b) => a.status - b.status);
    expect([granted!.status, refused!.status]).toEqual([201, 409]);
    expect(granted!.json).toMatchObject({
      remaining: 4,
      podLabels: { 'fleetgauge/reservation': granted!.json.id },
    });
    expect(refused!.json.detail).toMatch(/room for 0, not 4.*reservations hold room for 4 replicas/);
  });

  it('is subtracted by the next fit, of this workload or another, until it is released', async () => {
    const cluster = await clusterWith(box, [4, 4]);
    const { id } = await reserve(cluster, 3);
    expect([await fitIn(box.admin, cluster), await fitIn(box.admin, cluster, template('500m'))]).toEqual([
      5, 10,
    ]);
    await box.admin.releaseReservation(id);
    expect(await fitIn(box.admin, cluster)).toBe(8);
    expect(await statusOf(box.admin.releaseReservation(id))).toBe(404);
  });

  it('shrinks as its pods are bound, so that fit never moves, and does not grow again when they end', async () => {
    const cluster = await clusterWith(box, [8]);
    const { id, podLabels: labels } = await reserve(cluster, 3);
    const after = async (...nodes: (string | undefined)[]) => {
      await box.push(
        cluster,
        snapshot(
          [8],
          nodes.map((name) => pod(name, { cpu: '1' }, { metadata: { labels } })),
        ),
      );
      return [(await box.admin.getReservation(id)).remaining, await fitIn(box.admin, cluster)];
    };
    expect(await after(undefined, undefined, undefined)).toEqual([3, 5]);
    expect(await after('n0', 'n0', undefined)).toEqual([1, 5]);
    expect(await after('n0', 'n0', 'n0')).toEqual([0, 5]);
    expect(await after()).toEqual([0, 8]);
  });

  it('is not drained by a much smaller pod with its label', async () => {
    const cluster = await clusterWith(box, [8]);
    const { id, podLabels: labels } = await reserve(cluster, 2, { workload: template('4') });
    await box.push(
      cluster,
      snapshot(
        [8],
        ['100m', '4'].map((cpu) => pod('n0', { cpu }, { metadata: { labels } })),
      ),
    );
    expect((await box.admin.getReservation(id)).remaining).toBe(1);
  });

  it('charges quota once for its pods, whether they are yet to be made, pending or bound', async () => {
    const cluster = await box.register();
    const push = (labels: Record<string, string>, ...nodes: (string | undefined)[]) => {
      const pods = nodes.map((name) => pod(name, { cpu: '1' }, { metadata: { namespace: 'a', labels } }));
      const status = { hard: { cpu: '10' }, used: { cpu: String(pods.length) } };
      const resourceQuotas = { items: [{ metadata: { name: 'q', namespace: 'a' }, status }] };
      return box.push(cluster, { ...snapshot([64], pods), resourceQuotas });
    };
    await push({});
    const { podLabels } = await reserve(cluster, 3, { namespace: 'a' });
    for (const nodes of [[], [undefined], [undefined, undefined, undefined], ['n0', undefined], ['n0']]) {
      await push(podLabels, ...nodes);
      const { clusters } = await box.admin.fit({ workload, namespace: 'a', clusters: [cluster] });
      expect(clusters[0]!.replicas).toBe(7);
    }
  });

  it('is not drained by pods with its label in another cluster', async () => {
    const [cluster, other] = [await clusterWith(box, [4]), await box.register()];
    const { id, podLabels: labels } = await reserve(cluster, 1);
    await box.push(other, snapshot([4], [pod('n0', { cpu: '1' }, { metadata: { labels } })]));
    expect((await box.admin.getReservation(id)).remaining).toBe(1);
  });

  it("applies rules that select on the reservation's label to each reservation by itself", async () => {
    const cluster = await clusterWith(box, [4, 4]);
    const term = {
      topologyKey: 'kubernetes.io/hostname',
      labelSelector: {},
      matchLabelKeys: ['fleetgauge/reservation'],
    };
    const apart = template('1', {
      affinity: { podAntiAffinity: { requiredDuringSchedulingIgnoredDuringExecution: [term] } },
    });
    const statuses = [];
    for (const replicas of [3, 2, 2])
      statuses.push(await statusOf(reserve(cluster, replicas, { workload: apart })));
    expect(statuses).toEqual([409, 201, 201]);
  });

  it('ends at its TTL unless it is renewed, and cannot be renewed afterwards', async () => {
    const cluster = await clusterWith(box, [4]);
    const renewed = await reserve(cluster, 1, { ttlSeconds: 3 });
    expect((await box.admin.renewReservation(renewed.id, 600)).ttlSeconds).toBe(600);
    const lapsing = await reserve(cluster, 3, { ttlSeconds: 3 });
    await expect.poll(() => fitIn(box.admin, cluster)).toBe(3);
    expect(Date.now()).toBeGreaterThanOrEqual(Date.parse(lapsing.expiresAt));
    expect(await statusOf(box.admin.renewReservation(lapsing.id))).toBe(404);
    expect((await box.admin.listReservations({ cluster })).items.map(({ id }) => id)).toEqual([renewed.id]);
  });

  it('answers a retry with the first answer, for the same token, key and body only', async () => {
    const cluster = await clusterWith(box, [4]);
    const [request, key] = [{ cluster, workload, replicas: 2 }, { idempotencyKey: `deploy ${cluster}` }];
    const first = await box.admin.reserve(request, key);
    expect(await box.admin.reserve({ replicas: 2, workload, cluster }, key)).toEqual(first);
    expect(await statusOf(box.admin.reserve({ ...request, replicas: 1 }, key))).toBe(422);

    const { token } = await box.admin.createToken({ role: 'scheduler' });
    const second = await new FleetgaugeClient({ hub: box.hub.url, token }).reserve(request, key);
    expect(second.id).not.toBe(first.id);
    expect(await fitIn(box.admin, cluster)).toBe(0);
    expect(await box.admin.reserve(request, key)).toEqual(first);
  });

  it('takes kept figures within maxAge, and refuses a cluster that is older, not Ready or unobserved', async () => {
    const [stale, down, unseen] = [await clusterWith(box, [4]), await box.register(), await box.register()];
    await box.push(stale, { ...snapshot([4]), pods: { error: { reason: 'Forbidden', message: 'no' } } });
    await box.push(down, { ...snapshot([4]), healthy: false });
    expect(await statusOf(reserve(stale, 1))).toBe(201);
    await expect(reserve(stale, 1, { maxAge: '1ms' })).rejects.toThrow(/older than maxAge/);
    await expect(reserve(down, 1)).rejects.toThrow(/not eligible: Ready is False/);
    await expect(reserve(unseen, 1)).rejects.toThrow(/no figures yet/);
  });

  it('holds room inside its node group', async () => {
    const cluster = await clusterWith(box, [2, 8]);
    const members = [{ type: 'Node' as const, selector: { exactMatch: { name: 'n0' } } }];
    await box.admin.putNodeGroup('small', { tier: 1, members });
    expect(await statusOf(reserve(cluster, 3, { nodeGroup: 'small' }))).toBe(409);
    await reserve(cluster, 2, { nodeGroup: 'small' });
    expect(await fitIn(box.admin, cluster, template('8'))).toBe(1);
    expect(await fitIn(box.admin, cluster)).toBe(8);
  });

  it('lists oldest first in pages, and drops those of a removed cluster', async () => {
    const cluster = await clusterWith(box, [4]);
    const made = [await reserve(cluster, 1), await reserve(cluster, 1), await reserve(cluster, 1)];
    const first = await box.admin.listReservations({ cluster, limit: 2 });
    const second = await box.admin.listReservations({ cluster, limit: 2, continue: first.continue });
    expect([first.items, second]).toEqual([made.slice(0, 2), { items: made.slice(2) }]);
    await box.admin.deleteCluster(cluster);
    expect(await statusOf(box.admin.getReservation(made[0]!.id))).toBe(404);
  });

  it.each([
    [{ replicas: 0 }, 400, /^replicas: /],
    [{ replicas: undefined }, 400, /^replicas: give replicas or copies/],
    [{ copies: 1 }, 400, /^replicas: give replicas or copies, not both/],
    [{ replicas: 1.5 }, 400, /^replicas: expected a whole number/],
    [{ ttlSeconds: 0 }, 400, /^ttlSeconds: /],
    [{ ttlSeconds: 86_401 }, 400, /^ttlSeconds: /],
    [{ ttl: 5 }, 400, /"ttl"/],
    [{ workload: template('lots') }, 400, /^workload.spec.containers\[0\].resources.requests.cpu: /],
    [{ cluster: 'absent' }, 404, /no cluster named "absent"/],
    [{ nodeGroup: 'absent' }, 404, /no node group named "absent"/],
  ])('refuses %j', async (change, status, detail) => {
    const body = { cluster: await box.register(), workload, replicas: 1, ...change };
    expect((await box.send('POST', '/v1/reservations', body)).json).toMatchObject({
      status,
      detail: expect.stringMatching(detail),
    });
  });
}

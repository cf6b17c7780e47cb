import fc from 'fast-check';
import { expect, it } from 'vitest';
import { clusterSchema } from '#contracts/cluster.js';
import { parseAmount } from '#domain/kubernetes/quantity.js';
import { type BlackBox, conditionOf, NODE_COUNT } from '../../support/black-box.js';
import { node, pod } from '../../builders/objects.js';
import { RECORDED_CASES, recordedCase } from '../../support/recorded-cases.js';

function nonZero(amounts: Record<string, string | number>) {
  const exact = Object.entries(amounts).map(([resource, amount]) => [
    resource,
    typeof amount === 'number' ? BigInt(amount) : parseAmount(resource, amount),
  ]);
  return Object.fromEntries(exact.filter(([, amount]) => amount !== 0n)) as object;
}

export function figures(box: BlackBox) {
  it('counts a pod with 4,097 labels, and says on the cluster and in fit what was cut until the pod is gone', async () => {
    const name = await box.register();
    const labels = Object.fromEntries(Array.from({ length: 4097 }, (_, index) => [`k${index}`, 'v']));
    const nodes = { digest: 'n', items: [node('a')] };
    const odd = pod('a', { cpu: '1' }, { metadata: { namespace: 'team', labels } });
    await box.push(name, { nodes, pods: { digest: 'p', items: [odd] } });
    const { resources, warnings } = await box.push(name, { nodes: { digest: 'n' }, pods: { digest: 'p' } });
    const cut = 'a pod in namespace team on node a was cut down (labels: kept 4096 of 4097)';
    expect([resources.cpu?.available, warnings]).toEqual(['3000m', [cut]]);
    const { clusters } = await box.admin.fit({ workload: pod(undefined, { cpu: '1' }), clusters: [name] });
    expect(clusters).toMatchObject([{ replicas: 3, notEvaluated: [cut] }]);
    expect((await box.push(name, { nodes, pods: { items: [] } })).warnings).toBeUndefined();
  });

  it.each(RECORDED_CASES)("equals kube-scheduler's accounting on every node of %s", async (title) => {
    const { nodes, pods, scheduler } = recordedCase(title);
    const name = await box.register();
    await box.push(name, { nodes, pods, kubernetesVersion: scheduler.kubernetes });
    const { items } = await box.admin.listNodes(name);

    expect(items.map((item) => item.name)).toEqual(Object.keys(scheduler.nodes).sort());
    for (const item of items) {
      expect(nonZero(item.allocatable)).toEqual(nonZero(scheduler.nodes[item.name]!.allocatable));
      expect(nonZero(item.requested)).toEqual(nonZero(scheduler.nodes[item.name]!.requested));
    }
  });

  it('serves every property and resource figure', async () => {
    const cluster = await box.push(await box.register(), {
      kubernetesVersion: 'v1.34.3',
      nodes: { items: [node('a', { 'nvidia.com/gpu': '8' }), node('b', {}, { ready: false })] },
      pods: {
        items: [
          pod('a', { cpu: '1500m', memory: '1Gi', 'nvidia.com/gpu': '3' }),
          pod(undefined, { cpu: '2' }),
        ],
      },
    });
    const values = Object.entries(cluster.properties).map(([name, { value }]) => [name, value]);
    expect(Object.fromEntries(values)).toEqual({
      [NODE_COUNT]: '2',
      'fleetgauge/ready-node-count': '1',
      'fleetgauge/virtual-node-count': '0',
      'resources.kubernetes-fleet.io/total-cpu': '8000m',
      'resources.kubernetes-fleet.io/allocatable-cpu': '8000m',
      'resources.kubernetes-fleet.io/available-cpu': '6500m',
      'fleetgauge/schedulable-cpu': '2500m',
      'resources.kubernetes-fleet.io/total-memory': String(32 * 2 ** 30),
      'resources.kubernetes-fleet.io/allocatable-memory': String(32 * 2 ** 30),
      'resources.kubernetes-fleet.io/available-memory': String(31 * 2 ** 30),
      'fleetgauge/schedulable-memory': String(15 * 2 ** 30),
      'k8s.io/k8s-version': 'v1.34.3',
    });
    expect(cluster.resources['nvidia.com/gpu']).toEqual({
      untainted: '5',
      reserved: '0',
      total: '8',
      allocatable: '8',
      requested: '3',
      available: '5',
      schedulable: '5',
      pending: '0',
    });
    expect(cluster.resources.cpu?.pending).toBe('2000m');
    expect(cluster.conditions.map(({ status }) => status)).toEqual(['True', 'True', 'True']);
    expect(clusterSchema.strict().parse(cluster)).toEqual(cluster);
  });

  it('has no figures, rather than zeros, before the first snapshot', async () => {
    const name = await box.register();
    const cluster = await box.admin.getCluster(name);
    expect([cluster.properties, cluster.resources]).toEqual([{}, {}]);
    expect(conditionOf(cluster, 'Ready')?.status).toBe('Unknown');
    expect(await box.admin.listNodes(name)).toEqual({ items: [], warnings: [expect.any(String)] });
  });

  it('makes one revision of 30 pushes of the same content in shuffled order', async () => {
    const { nodes, pods } = recordedCase('mixed-20');
    const shuffled = <T>(items: T[], seed: number) => ({
      items: fc.sample(fc.shuffledSubarray(items, { minLength: items.length }), { seed, numRuns: 1 })[0]!,
    });
    const name = await box.register();
    const seen = [];
    for (let seed = 0; seed < 30; seed++) {
      seen.push(
        await box.push(name, { nodes: shuffled(nodes.items, seed), pods: shuffled(pods.items, seed) }),
      );
    }
    expect(new Set(seen.map(({ revision }) => revision)).size).toBe(1);
    expect(new Set(seen.map(({ properties }) => properties[NODE_COUNT]?.observationTime)).size).toBe(30);
  });

  it('keeps the revision for another spelling, and moves it when pods only swap nodes', async () => {
    const name = await box.register();
    const snapshot = (cpu: string, on: string) => ({
      nodes: { items: [node('a', { memory: cpu === '1' ? '1Gi' : '1073741824' }), node('b')] },
      pods: { items: [pod(on, { cpu })] },
      resourceQuotas: { items: [{ metadata: { name: 'q' }, status: { hard: { cpu } } }] },
    });
    const first = await box.push(name, snapshot('1', 'a'));
    expect((await box.push(name, snapshot('1000m', 'a'))).revision).toBe(first.revision);
    const moved = await box.push(name, snapshot('1', 'b'));
    expect(moved.resources).toEqual(first.resources);
    expect(Number(moved.revision)).toBeGreaterThan(Number(first.revision));
  });
}

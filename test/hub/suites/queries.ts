import { beforeAll, expect, it } from 'vitest';
import type { ClusterListOptions } from '#client/client.js';
import { type BlackBox, NODE_COUNT } from '../../support/black-box.js';
import { node } from '../../builders/objects.js';

const MEMORY = 'resources.kubernetes-fleet.io/available-memory';
const GPUS = 'resources.kubernetes-fleet.io/available-nvidia.com/gpu';
const labelSelector = 'suite=queries';

export function queries(box: BlackBox) {
  const list = (query: ClusterListOptions) => box.admin.listClusters({ labelSelector, ...query });
  const names = async (query: ClusterListOptions) => (await list(query)).items.map(({ name }) => name).join();

  beforeAll(async () => {
    const jobs = { items: [{ groupVersion: 'batch/v1', resources: [{ name: 'jobs', kind: 'Job' }] }] };
    const pods = { items: [] };
    for (const [name, cost] of Object.entries({ big: '0.5', gpu: '1200m', old: '2', new: '0.5' })) {
      await box.admin.putCluster(name, {
        labels: { suite: 'queries' },
        properties: { 'example.com/cost': cost },
      });
    }
    await box.push('old', {
      kubernetesVersion: 'v1.9.11',
      nodes: { items: [node('a', { memory: '9Gi' })] },
      pods,
    });
    await box.push('old', { kubernetesVersion: 'v1.9.11' });
    const huge = { memory: '9007199254740993' };
    await box.push('big', {
      kubernetesVersion: 'v1.33.4-eks-1',
      nodes: { items: [node('a', huge), node('b', huge)] },
      pods,
    });
    await box.push('gpu', {
      nodes: { items: [node('a', { 'nvidia.com/gpu': '8' })] },
      pods,
      apiEnablements: jobs,
    });
  });

  it.each<[ClusterListOptions, string]>([
    [{ propertySelector: `${MEMORY}>10Gi` }, 'big,gpu'],
    [{ propertySelector: `${MEMORY} = 9216Mi, ${NODE_COUNT}<=1` }, 'old'],
    [{ propertySelector: `${MEMORY}==18014398509481985` }, ''],
    [{ propertySelector: `${GPUS}!=1` }, 'gpu'],
    [{ propertySelector: 'k8s.io/k8s-version>=1.33.4' }, 'big'],
    [{ propertySelector: 'k8s.io/k8s-version<v1.10' }, 'old'],
    [{ propertySelector: 'example.com/cost>1' }, 'gpu,old'],
    [{ apiKinds: 'batch/v1/Job' }, 'gpu'],
    [{ maxAge: '1h' }, 'big,gpu,old'],
    [{ maxAge: '0s' }, ''],
    [{ sortBy: MEMORY }, 'old,gpu,big,new'],
    [{ sortBy: `-${MEMORY}` }, 'big,gpu,old,new'],
    [{ sortBy: '-example.com/cost' }, 'old,gpu,big,new'],
    [{ sortBy: '-name' }, 'old,new,gpu,big'],
  ])('answers %j with [%s]', async (query, expected) => {
    expect(await names(query)).toBe(expected);
  });

  it('pages in sorted order', async () => {
    const seen = [];
    let next: string | undefined;
    do {
      const page = await list({ sortBy: `-${NODE_COUNT}`, limit: 1, continue: next });
      seen.push(...page.items.map(({ name }) => name));
      next = page.continue;
    } while (next);
    expect(seen).toEqual(['big', 'gpu', 'old', 'new']);
  });

  it('says when no cluster has a property, and where a selector is wrong', async () => {
    expect(await list({ propertySelector: 'node-cuont>1' })).toMatchObject({
      items: [],
      warnings: ['No cluster has the property "node-cuont".'],
    });
    await expect(list({ propertySelector: `${NODE_COUNT}>1,${MEMORY}>1GB` })).rejects.toThrow(
      /^propertySelector: clause 2.*"1GB" is not a quantity/,
    );
  });

  it('totals exactly, with the stale share apart', async () => {
    expect(await box.admin.getFleet({ labelSelector })).toMatchObject({
      clusterCount: 4,
      unobservedClusterCount: 1,
      nodeCount: 4,
      resources: { memory: { available: String(2n * 9007199254740993n + 25n * 2n ** 30n) } },
      stale: { clusterCount: 1, nodeCount: 1, resources: { cpu: { available: '4000m' } } },
    });
  });

  it('keeps a history of figures and failures', async () => {
    const { items } = await box.admin.getHistory('old', '1h');
    expect(items.at(-1)).toMatchObject({
      nodeCount: 1,
      stale: true,
      resources: { cpu: { available: '4000m' } },
    });
    const events = (await box.admin.listEvents('old')).items.filter(({ type }) => type === 'PodsCollected');
    expect(events.map(({ status, reason }) => `${status} ${reason}`)).toEqual([
      'False NotReported',
      'True Collected',
    ]);
  });

  it('exports figures in base units, and none for a cluster that has not reported', async () => {
    const { text } = await box.send('GET', '/metrics');
    expect(text).toContain(
      'fleetgauge_cluster_resource_available{cluster="big",resource="cpu",unit="core"} 8\n',
    );
    expect(text).toContain('fleetgauge_cluster_stale{cluster="old",figures="resources"} 1\n');
    expect(text).not.toMatch(/fleetgauge_cluster_(resource|nodes).*cluster="new"/);
  });
}

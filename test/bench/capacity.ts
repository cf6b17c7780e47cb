import { CAPABILITIES } from '#domain/snapshot/capabilities.js';
import type { IdenticalPods } from '#domain/snapshot/identical-pods.js';
import { template } from '../builders/workloads.js';
import { ZONE } from '../builders/zoned-cluster.js';
import { startServerHub } from '../support/hub.js';
import { until } from '../support/service.js';
import { call } from '../support/simulated-agent.js';
import { largeCluster } from './fit.js';
import { count, ms, percentile, type Row, timed } from './measuring.js';
import { gzipped, Trials } from './neighbours-trials.js';
import { withFleet } from './simulated-fleet.js';

/** Nothing is kept from one answer to the next, so every round does all the work. */
export function benchUsage(clusters: number): Promise<Row[]> {
  return withFleet({ clusters, nodes: 100, pods: 2000 }, async ({ hub }) => {
    const rows: Row[] = [];
    for (const by of ['namespace', 'label:app', `node-label:${ZONE}`]) {
      const times: number[] = [];
      for (let round = 0; round < 30; round++) {
        const time = await timed(async () => {
          const { status, text } = await call(`${hub.url}/v1/usage?by=${by}`);
          if (status !== 200) throw new Error(text);
        });
        times.push(time);
      }
      rows.push({
        work: `GET /v1/usage by ${by}, ${count(clusters)} clusters of 100 nodes and 2,000 pods`,
        figure: `median ${ms(percentile(times, 0.5))}; the first ${ms(times[0]!)}`,
        target: 'under 100 ms',
      });
    }
    return rows;
  });
}

type Variant = (pods: IdenticalPods) => IdenticalPods[];

const VARIANTS: Record<string, Variant> = {
  'like pods': (pods) => [pods],
  'like pods that spread over zones': (pods) => {
    const constraint = {
      topologyKey: ZONE,
      maxSkew: 50,
      labelSelector: { matchLabels: pods.metadata!.labels },
    };
    return [{ ...pods, spec: { ...pods.spec, topologySpreadConstraints: [constraint] } }];
  },
  'like pods of which a fifth are stranded': (pods) => {
    const requests = { ...pods.spec!.containers![0]!.resources!.requests, memory: '3100Mi' };
    return [{ ...pods, spec: { ...pods.spec, containers: [{ resources: { requests } }] } }];
  },
  'unlike pods': (pods) =>
    pods.counts.map((onNode, index) => {
      const requests = {
        ...pods.spec!.containers![0]!.resources!.requests,
        memory: `${1_000_000 + index}Ki`,
      };
      return { ...pods, spec: { ...pods.spec, containers: [{ resources: { requests } }] }, counts: [onNode] };
    }),
};

export async function benchSimulation(): Promise<Row[]> {
  const { nodes, pods } = largeCluster();
  const owned = pods.map((each, app) => ({
    ...each,
    metadata: {
      ...each.metadata,
      ownerReferences: [{ kind: 'ReplicaSet', name: `app-${app}`, controller: true }],
    },
  }));
  const nodePools = ['a', 'b', 'c'].map((name) => ({ name, nodeSelector: { [ZONE]: name }, maxNodes: 2500 }));
  const hub = await startServerHub(['--stale-after', '1h']);
  const trials = new Trials(hub);
  try {
    for (const [kind, variant] of Object.entries(VARIANTS)) {
      await hub.admin.putCluster('large', { nodePools });
      const sections = { nodes: { items: nodes }, pods: { items: owned.flatMap(variant) } };
      await hub.admin.pushSnapshot('large', gzipped({ capabilities: CAPABILITIES, ...sections }));
      await until('the figures', async () => (await hub.admin.getCluster('large')).fragmentation);
      const losing = async (include?: ['scaleUp']) => {
        const { clusters } = await hub.admin.simulate({ lose: { each: ZONE }, include });
        if (clusters[0]!.scenarios?.length !== 3) throw new Error(JSON.stringify(clusters));
      };
      const there = `5,000 nodes and 150,000 ${kind}`;
      await trials.measure(`Losing each of three zones, ${there}`, () => losing());
      if (kind.endsWith('stranded'))
        await trials.measure('The same, with scale-up', () => losing(['scaleUp']));
      if (/^\w+ pods$/.test(kind)) {
        const workload = template({ cpu: '1' });
        await trials.measure('There: usage by label', () => trials.send('GET /v1/usage?by=label:app'));
        await trials.measure('There: a fit with 2,500 new nodes', () =>
          hub.admin.fit({ workload, include: ['scaleUp'] }),
        );
      }
      await hub.admin.deleteCluster('large');
    }
    return trials.rows;
  } finally {
    await trials.close();
    await hub.close();
  }
}

import { gzipSync } from 'node:zlib';
import type { Placement, PlacementRequest } from '#contracts/placement.js';
import { template } from '../scheduling/scene.js';
import { call } from '../support/simulated-agent.js';
import { count, ms, percentile, type Row, timed } from './measuring.js';
import { withFleet } from './simulated-fleet.js';

const RESOURCE = 'resources.kubernetes-fleet.io/available-';

/** No two rounds have the same bound, so that nothing could be answered from a cache. */
function pickTen(round: number, topologySpreadConstraints: { topologyKey: string }[] = []): PlacementRequest {
  const enough = { name: `${RESOURCE}memory`, operator: 'Gt' as const, values: [`${round}Ki`] };
  const propertySorter = { name: `${RESOURCE}cpu`, sortOrder: 'Descending' as const };
  const clusterAffinity = {
    requiredDuringSchedulingIgnoredDuringExecution: {
      clusterSelectorTerms: [
        { labelSelector: { matchLabels: { env: 'prod' } }, propertySelector: { matchExpressions: [enough] } },
      ],
    },
    preferredDuringSchedulingIgnoredDuringExecution: [{ weight: 100, preference: { propertySorter } }],
  };
  return {
    maxAge: '1h',
    policy: {
      placementType: 'PickN',
      numberOfClusters: 10,
      affinity: { clusterAffinity },
      topologySpreadConstraints,
    },
  };
}

const CASES = [
  { work: 'select and rank', request: pickTen, target: 'under 10 ms at the median' },
  {
    work: 'select, rank and spread',
    request: (round: number) => pickTen(round, [{ topologyKey: 'region' }]),
  },
  {
    work: 'select, rank, fit and divide',
    request: (round: number) => ({ ...pickTen(round), workload: template(`${100 + round}m`), replicas: 500 }),
  },
];

/** The most expressions that a policy may have, with values up to the size limit of a body. */
function largestPolicy(): PlacementRequest {
  const values = Array.from({ length: 400 }, (_, index) => `v${index}`);
  const labelSelector = (length: number, operator: 'In' | 'NotIn') => ({
    matchExpressions: Array.from({ length }, () => ({ key: 'region', operator, values })),
  });
  const propertySorter = { name: `${RESOURCE}cpu`, sortOrder: 'Descending' as const };
  const clusterAffinity = {
    requiredDuringSchedulingIgnoredDuringExecution: {
      clusterSelectorTerms: [
        ...Array.from({ length: 9 }, () => ({ labelSelector: labelSelector(11, 'In') })),
        {},
      ],
    },
    preferredDuringSchedulingIgnoredDuringExecution: Array.from({ length: 100 }, () => ({
      weight: 1,
      preference: { labelSelector: labelSelector(2, 'NotIn'), propertySorter },
    })),
  };
  const topologySpreadConstraints = Array.from({ length: 10 }, () => ({ topologyKey: 'region' }));
  return {
    maxAge: '1h',
    policy: {
      placementType: 'PickN',
      numberOfClusters: 1000,
      affinity: { clusterAffinity },
      topologySpreadConstraints,
    },
  };
}

async function benchLargestPolicy(hub: string, clusters: number): Promise<Row> {
  const body = gzipSync(JSON.stringify(largestPolicy()));
  let answer: Awaited<ReturnType<typeof call>> | undefined;
  const placing = timed(async () => (answer = await call(`${hub}/v1/placements`, body)));
  let longest = 0;
  while (!answer) longest = Math.max(longest, await timed(() => call(`${hub}/livez`)));
  if (answer.status !== 200) throw new Error(answer.text.slice(0, 500));
  return {
    work: `Longest wait of /livez beside the largest placement policy, ${count(clusters)} clusters`,
    figure: ms(longest),
    baseline: `the placement: ${ms(await placing)}`,
    target: 'under 100 ms',
  };
}

/** Whole round trips, each with the reasons for every rejected cluster. The first third warms up. */
export function benchPlacement(clusters = 1000, rounds = 450): Promise<Row[]> {
  return withFleet({ clusters, nodes: 10, pods: 50 }, async ({ hub, agents }) => {
    for (const [index, { name }] of agents.entries()) {
      await hub.admin.putCluster(name, {
        labels: { env: index % 4 ? 'prod' : 'test', region: `r${index % 5}` },
      });
    }
    const rows: Row[] = [];
    for (const { work, request, target } of CASES) {
      const [placing, idle]: [number[], number[]] = [[], []];
      for (let round = 0; round < rounds; round++) {
        let text = '';
        const time = await timed(
          async () => ({ text } = await call(`${hub.url}/v1/placements`, request(round))),
        );
        if ((JSON.parse(text) as Partial<Placement>).selected?.length !== 10)
          throw new Error(text.slice(0, 500));
        if (round < rounds / 3) continue;
        placing.push(time);
        idle.push(await timed(() => call(`${hub.url}/livez`)));
      }
      rows.push({
        work: `POST /v1/placements: ${work}, ${count(clusters)} clusters`,
        figure: `median ${ms(percentile(placing, 0.5))}, p99 ${ms(percentile(placing, 0.99))}`,
        baseline: `/livez: ${ms(percentile(idle, 0.5))}`,
        target,
      });
    }
    return [...rows, await benchLargestPolicy(hub.url, clusters)];
  });
}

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
    return rows;
  });
}

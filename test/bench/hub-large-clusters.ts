import { pod } from '../builders/objects.js';
import { memoryOf } from '../support/process-memory.js';
import { call } from '../support/simulated-agent.js';
import { count, mib, ms, percentile, type Row, timed } from './measuring.js';
import { mustPush, type SimulatedFleet, withFleet } from './simulated-fleet.js';

const NODES = 5000;
const PODS = 20_000;

/** No two rounds ask for the same amount, so nothing could come from a cache. */
export async function medianFleetFit({ hub }: SimulatedFleet) {
  const times = [];
  for (let round = 0; round < 60; round++) {
    const { spec } = pod(undefined, { cpu: `${1000 + round}m`, memory: '2Gi' });
    const workload = { spec: { ...spec, nodeSelector: { 'kubernetes.io/os': 'linux' } } };
    const time = await timed(async () => {
      const { status, text } = await call(`${hub.url}/v1/fit`, { workload });
      if (status !== 200) throw new Error(text);
    });
    if (round >= 10) times.push(time);
  }
  return percentile(times, 0.5);
}

export function benchLargeClusters(clusters: number): Promise<Row[]> {
  return withFleet({ clusters, nodes: NODES, pods: PODS }, async (fleet) => {
    const { hub, agents } = fleet;
    const rounds = await timed(async () => {
      for (let round = 0; round < 2; round++) {
        for (const agent of agents) {
          agent.cluster.change(50);
          await mustPush(agent, hub.url);
        }
        await fleet.settled();
      }
    });
    const fit = await medianFleetFit(fleet);
    const peaks = hub.services.map(({ pid }) => mib(memoryOf(pid).peak));
    await hub.service.stop();
    const restart = await timed(() => hub.service.start());
    const { nodeCount } = await hub.admin.getFleet();
    if (nodeCount !== clusters * NODES) throw new Error(`ready with ${nodeCount} nodes`);
    return [
      {
        work: `${clusters} clusters of ${count(NODES)} nodes and ${count(PODS)} pods: peak memory of api and worker`,
        figure: peaks.join(' and '),
        target: 'each under 1 GiB',
      },
      {
        work: `The same: one uncached fit over ${count(nodeCount)} nodes`,
        figure: ms(fit),
        target: 'under 30 ms',
      },
      { work: 'The same: a restarted api process is ready', figure: ms(restart), target: 'within 20 s' },
      { work: 'The same: a change in every cluster is worked off', figure: ms(rounds / 2) },
    ];
  });
}

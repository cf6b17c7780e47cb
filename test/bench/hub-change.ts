// What one change costs in a cluster whose pods are all unlike, which is the costly kind.
import { template } from '../builders/workloads.js';
import { call } from '../support/simulated-agent.js';
import { stepOf } from '../support/simulated-cluster.js';
import { count, ms, percentile, type Row, timed } from './measuring.js';
import { mustPush, type SimulatedFleet, withFleet } from './simulated-fleet.js';

const RESERVATIONS = 500;

/** No two rounds ask for the same amount, so that nothing could be answered from a cache. */
const asking = (round: number) => template({ cpu: `${1000 + round}m`, memory: '2Gi' });

/** Makes a change, waits until it is served, and fits; again and again. The first third warms up. */
async function rounds(fleet: SimulatedFleet, seconds: number, change: () => void) {
  const { hub, agents } = fleet;
  const agent = agents[0]!;
  const stop = new AbortController();
  const events = hub.admin.watch({ signal: stop.signal })[Symbol.asyncIterator]();
  async function round() {
    change();
    await mustPush(agent, hub.url);
    for (let served; served !== agent.cluster.step;) {
      const { value } = await events.next();
      if (value && value.type === 'UPDATED') served = stepOf(value.cluster);
    }
    return timed(async () => {
      const { status, text } = await call(`${hub.url}/v1/fit`, { workload: asking(agent.cluster.step) });
      if (status !== 200 || !text.includes('"replicas"')) throw new Error(text);
    });
  }
  const walPosition = async () =>
    Number((await hub.postgres.query<{ at: string }>("SELECT pg_current_wal_lsn() - '0/0' AS at"))[0]!.at);

  try {
    for (const end = performance.now() + seconds * 500; performance.now() < end;) await round();
    const [walBefore, cpuBefore] = [await walPosition(), fleet.cpuMs()];
    const fits = [];
    for (const end = performance.now() + seconds * 1000; performance.now() < end;) fits.push(await round());
    const cpu = Object.entries(fleet.cpuMs()).reduce((sum, [name, used]) => sum + used - cpuBefore[name]!, 0);
    return {
      cpu: cpu / fits.length,
      wal: ((await walPosition()) - walBefore) / fits.length,
      fit: percentile(fits, 0.5),
    };
  } finally {
    stop.abort();
  }
}

function costs(nodes: number, seconds: number, withReservations: boolean) {
  return withFleet({ clusters: 1, nodes, pods: 10 * nodes, unlike: true }, async (fleet) => {
    const { name, cluster } = fleet.agents[0]!;
    const pod = await rounds(fleet, seconds, () => cluster.changePods(1));
    const node = await rounds(fleet, seconds, () => cluster.changeNode());
    if (!withReservations) return { pod, node };
    for (let index = 0; index < RESERVATIONS; index++) {
      await fleet.hub.admin.reserve({
        cluster: name,
        workload: asking(-index),
        replicas: 5,
        ttlSeconds: 3600,
        maxAge: '1h',
      });
    }
    return {
      pod,
      node,
      podBeside: await rounds(fleet, seconds, () => cluster.changePods(1)),
      nodeBeside: await rounds(fleet, seconds, () => cluster.changeNode()),
    };
  });
}

export async function benchChange(nodes: number, seconds: number): Promise<Row[]> {
  const small = await costs(nodes / 10, seconds, false);
  const large = await costs(nodes, seconds, true);
  const times = (figure: number, baseline: number) => `${ms(figure)} (${(figure / baseline).toFixed(1)}x)`;
  const kinds = ['pod', 'node'] as const;
  return [
    ...kinds.map((kind) => ({
      work: `Hub CPU for one changed ${kind} and a fit, ${count(nodes)} nodes with 10 unlike pods each`,
      figure: times(large[kind].cpu, small[kind].cpu),
      baseline: `a tenth of the nodes: ${ms(small[kind].cpu)}`,
      target: 'at most 2x',
    })),
    {
      work: 'The same: WAL for a changed pod',
      figure: `${(large.pod.wal / 1000).toFixed(1)} KB`,
      target: 'under 32 KB',
    },
    ...kinds.map((kind) => ({
      work: `The same: the first fit after a ${kind} changes, beside ${RESERVATIONS} reservations of different shapes`,
      figure: times(large[`${kind}Beside`]!.fit, large[kind].fit),
      baseline: `beside none: ${ms(large[kind].fit)}`,
      target: kind === 'pod' ? 'at most 3x' : undefined,
    })),
  ];
}

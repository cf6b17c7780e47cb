import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { Worker } from 'node:worker_threads';
import { ADMIN_TOKEN } from '../support/hub.js';
import { memoryOf } from '../support/process-memory.js';
import { stepOf } from '../support/simulated-cluster.js';
import { until } from '../support/service.js';
import { count, mib, ms, percentile, type Row } from './measuring.js';
import { mustPush, type SimulatedFleet, withFleet } from './simulated-fleet.js';

const PERIOD_MS = 10_000;
const READ_GAP_MS = 20;
const NODES = 100;
const PODS = 2000;

/** Every cluster changes every 10 s, while one client watches and another reads. The first period warms up. */
async function underLoad(fleet: SimulatedFleet, periods: number) {
  const { hub, agents } = fleet;
  const start = performance.now();
  const [measureFrom, end] = [start + PERIOD_MS, start + (periods + 1) * PERIOD_MS];
  const samples = { served: [] as number[], reads: [] as number[], backlog: [] as number[] };
  const unserved = new Map(agents.map(({ name }) => [name, [] as { step: number; dueAt: number }[]]));

  const stop = new AbortController();
  const watching = (async () => {
    for await (const event of hub.admin.watch({ signal: stop.signal })) {
      if (event.type !== 'UPDATED') continue;
      const waiting = unserved.get(event.name)!;
      while (waiting[0] && waiting[0].step <= stepOf(event.cluster)!) {
        const { dueAt } = waiting.shift()!;
        if (dueAt >= measureFrom) samples.served.push(performance.now() - dueAt);
      }
    }
  })();

  // Times count from when a push was due, so a hub that holds its senders up cannot hide that.
  const pushing = agents.map(async (agent, index) => {
    for (let dueAt = start + (index / agents.length) * PERIOD_MS; dueAt < end; dueAt += PERIOD_MS) {
      await sleep(Math.max(0, dueAt - performance.now()));
      agent.cluster.change();
      unserved.get(agent.name)!.push({ step: agent.cluster.step, dueAt });
      await mustPush(agent, hub.url);
    }
  });
  async function sampleBacklog() {
    await sleep(PERIOD_MS);
    while (performance.now() < end)
      samples.backlog.push((await Promise.all([fleet.backlog(), sleep(2000)]))[0]);
  }
  async function sampleReads() {
    const workerData = {
      urls: agents.map(({ name }) => `${hub.url}/v1/clusters/${name}`),
      headers: { authorization: `Bearer ${ADMIN_TOKEN}` },
      gapMs: READ_GAP_MS,
      warmUpMs: PERIOD_MS,
      durationMs: periods * PERIOD_MS,
    };
    const reader = new Worker(new URL('paced-reader.js', import.meta.url), { workerData });
    [samples.reads] = (await once(reader, 'message')) as [number[]];
  }
  try {
    await Promise.all([...pushing, sampleReads(), sampleBacklog()]);
    await until('every change to be served', () =>
      [...unserved.values()].every(({ length }) => length === 0),
    );
  } finally {
    stop.abort();
    await watching;
  }
  return samples;
}

export function benchManyClusters(clusters: number, periods: number): Promise<Row[]> {
  return withFleet({ clusters, nodes: NODES, pods: PODS }, async (fleet) => {
    const { served, reads, backlog } = await underLoad(fleet, periods);
    const halves = [backlog.slice(0, backlog.length >> 1), backlog.slice(backlog.length >> 1)];
    const spread = (times: number[]) =>
      `${ms(percentile(times, 0.99))} at p99, ${ms(percentile(times, 0.5))} at the median`;
    const title = `${count(clusters)} clusters of ${NODES} nodes and ${count(PODS)} pods, each changing every 10 s`;
    return [
      { work: `${title}: push to served`, figure: spread(served), target: 'under 1 s at p99' },
      {
        work: 'The same: reading one cluster meanwhile',
        figure: spread(reads),
        target: 'under 20 ms at p99',
      },
      {
        work: 'The same: largest backlog in each half of the run',
        figure: `${halves.map((half) => Math.max(...half)).join(', then ')} clusters`,
        target: 'does not grow',
      },
      {
        work: 'The same: peak memory of api and worker',
        figure: fleet.hub.services.map(({ pid }) => mib(memoryOf(pid).peak)).join(' and '),
      },
    ];
  });
}

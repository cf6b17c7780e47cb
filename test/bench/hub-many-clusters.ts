import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { Worker } from 'node:worker_threads';
import { ADMIN_TOKEN } from '../support/hub.js';
import { memoryOf } from '../support/process-memory.js';
import { stepOf } from '../support/simulated-cluster.js';
import { until } from '../support/service.js';
import { count, mib, ms, percentile, type Row } from './measuring.js';
import { type FleetSize, mustPush, type SimulatedFleet, withFleet } from './simulated-fleet.js';

const READ_GAP_MS = 20;

/** Each cluster pushes once a period. One push in `pushesPerChange` is a change, and the others are heartbeats. */
interface Load extends FleetSize {
  periodMs: number;
  pushesPerChange: number;
  title: string;
  targets: { reads?: string; cpu?: string; memory?: string };
}

export const BUSY_CLUSTERS: Load = {
  clusters: 1000,
  nodes: 100,
  pods: 2000,
  periodMs: 10_000,
  pushesPerChange: 1,
  title: 'each changing every 10 s',
  targets: { reads: 'under 20 ms at p99', cpu: 'a quarter of 2 cores' },
};

export const EDGE_CLUSTERS: Load = {
  clusters: 10_000,
  nodes: 10,
  pods: 200,
  periodMs: 20_000,
  pushesPerChange: 3,
  title: 'each with two heartbeats and a change a minute',
  targets: { memory: 'each under 1.5 GiB' },
};

/** The clusters push while one client watches and another reads. The first period warms up. */
async function underLoad(fleet: SimulatedFleet, { periodMs, pushesPerChange }: Load, periods: number) {
  const { hub, agents } = fleet;
  const start = performance.now();
  const [measureFrom, end] = [start + periodMs, start + (periods + 1) * periodMs];
  const samples = {
    served: [] as number[],
    reads: [] as number[],
    backlog: [] as number[],
    cores: {} as Record<string, number>,
  };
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
    let pushes = index;
    for (let dueAt = start + (index / agents.length) * periodMs; dueAt < end; dueAt += periodMs) {
      await sleep(Math.max(0, dueAt - performance.now()));
      if (pushes++ % pushesPerChange === 0) {
        agent.cluster.change();
        unserved.get(agent.name)!.push({ step: agent.cluster.step, dueAt });
      }
      await mustPush(agent, hub.url);
    }
  });
  async function sampleBacklog() {
    await sleep(periodMs);
    while (performance.now() < end)
      samples.backlog.push((await Promise.all([fleet.backlog(), sleep(2000)]))[0]);
  }
  async function sampleCpu() {
    const used = (): Record<string, number> => {
      const { user, system } = process.cpuUsage();
      return { ...fleet.cpuMs(), 'load generator': (user + system) / 1000 };
    };
    await sleep(periodMs);
    const before = used();
    await sleep(periods * periodMs);
    for (const [name, after] of Object.entries(used()))
      samples.cores[name] = (after - before[name]!) / (periods * periodMs);
  }
  async function sampleReads() {
    const workerData = {
      urls: agents.map(({ name }) => `${hub.url}/v1/clusters/${name}`),
      headers: { authorization: `Bearer ${ADMIN_TOKEN}` },
      gapMs: READ_GAP_MS,
      warmUpMs: periodMs,
      durationMs: periods * periodMs,
    };
    const reader = new Worker(new URL('paced-reader.js', import.meta.url), { workerData });
    [samples.reads] = (await once(reader, 'message')) as [number[]];
  }
  try {
    await Promise.all([...pushing, sampleReads(), sampleBacklog(), sampleCpu()]);
    await until('every change to be served', () =>
      [...unserved.values()].every(({ length }) => length === 0),
    );
  } finally {
    stop.abort();
    await watching;
  }
  return samples;
}

export function benchManyClusters(load: Load, periods: number): Promise<Row[]> {
  return withFleet(load, async (fleet) => {
    const { served, reads, backlog, cores } = await underLoad(fleet, load, periods);
    const halves = [backlog.slice(0, backlog.length >> 1), backlog.slice(backlog.length >> 1)];
    const spread = (times: number[]) =>
      `${ms(percentile(times, 0.99))} at p99, ${ms(percentile(times, 0.5))} at the median`;
    const title = `${count(load.clusters)} clusters of ${load.nodes} nodes and ${count(load.pods)} pods, ${load.title}`;
    const total = Object.values(cores).reduce((sum, share) => sum + share, 0);
    const shares = Object.entries(cores).map(([name, share]) => `${name} ${share.toFixed(2)}`);
    return [
      { work: `${title}: push to served`, figure: spread(served), target: 'under 1 s at p99' },
      {
        work: 'The same: reading one cluster meanwhile',
        figure: spread(reads),
        target: load.targets.reads,
      },
      {
        work: 'The same: cores in use',
        figure: `${total.toFixed(2)} (${shares.join(', ')})`,
        target: load.targets.cpu,
      },
      {
        work: 'The same: largest backlog in each half of the run',
        figure: `${halves.map((half) => Math.max(...half)).join(', then ')} clusters`,
        target: 'does not grow',
      },
      {
        work: 'The same: peak memory of api and worker',
        figure: fleet.hub.services.map(({ pid }) => mib(memoryOf(pid).peak)).join(' and '),
        target: load.targets.memory,
      },
    ];
  });
}

import { readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { Redis } from 'ioredis';
import { startEmbeddedHub, startServerHub, type TestHub } from '../support/hub.js';
import { SimulatedAgent } from '../support/simulated-agent.js';
import { SimulatedCluster } from '../support/simulated-cluster.js';
import type { Row } from './measuring.js';
import { mustPush } from './simulated-fleet.js';

const CLUSTERS = 10;
const PARTS = 5;

function folderBytes(folder: string) {
  const files = readdirSync(folder, { recursive: true, encoding: 'utf8' });
  return files.reduce(
    (sum, file) => sum + (statSync(join(folder, file), { throwIfNoEntry: false })?.size ?? 0),
    0,
  );
}

/** Changes every cluster each second, and gives the size in MiB at the end of each fifth of the time. */
async function soak(hub: TestHub, seconds: number, bytes: () => number | Promise<number>) {
  const agents = Array.from(
    { length: CLUSTERS },
    (_, index) =>
      new SimulatedAgent(`soak-${index}`, new SimulatedCluster(index, { nodes: 100, pods: 2000 })),
  );
  for (const { name } of agents) await hub.admin.putCluster(name);
  const sizes = [];
  for (let part = 0; part < PARTS; part++) {
    for (let second = 0; second < seconds / PARTS; second++) {
      for (const { cluster } of agents) cluster.change();
      await Promise.all([sleep(1000), ...agents.map((agent) => mustPush(agent, hub.url))]);
    }
    sizes.push(((await bytes()) / 2 ** 20).toFixed(1));
  }
  return `${sizes.join(', ')} MiB`;
}

export async function benchStorage(seconds: number): Promise<Row[]> {
  const [embedded, server] = await Promise.all([startEmbeddedHub(), startServerHub()]);
  const redis = new Redis(server.redis.url);
  try {
    const [folder, memory] = await Promise.all([
      soak(embedded, seconds, () => folderBytes(embedded.dataDir)),
      soak(server, seconds, async () => Number(/used_memory:(\d+)/.exec(await redis.info('memory'))?.[1])),
    ]);
    const load = `${CLUSTERS} changes a second for ${seconds} s, after each fifth`;
    return [
      { work: `The embedded data folder, ${load}`, figure: folder, target: 'levels off' },
      { work: `Redis's memory, ${load}`, figure: memory, target: 'levels off' },
    ];
  } finally {
    redis.disconnect();
    await Promise.all([embedded.close(), server.close()]);
  }
}

import pLimit from 'p-limit';
import { startServerHub } from '../support/hub.js';
import { cpuOf } from '../support/process-cpu.js';
import { until } from '../support/service.js';
import { call, SimulatedAgent } from '../support/simulated-agent.js';
import { SimulatedCluster } from '../support/simulated-cluster.js';

export interface FleetSize {
  clusters: number;
  nodes: number;
  pods: number;
  unlike?: boolean;
}

export async function mustPush(agent: SimulatedAgent, hub: string) {
  const status = await agent.push(hub);
  if (status !== 202) throw new Error(`a snapshot of ${agent.name} got ${status}`);
}

/** One api and one worker process on Postgres and Redis, with a fleet that has been summarised once. */
export async function withFleet<T>(
  size: FleetSize,
  use: (fleet: SimulatedFleet) => Promise<T>,
  flags: string[] = [],
) {
  const hub = await startServerHub(['--stale-after', '1h', ...flags]);
  try {
    const fleet = new SimulatedFleet(hub);
    await fleet.grow(size);
    return await use(fleet);
  } finally {
    await hub.close();
  }
}

export class SimulatedFleet {
  readonly agents: SimulatedAgent[] = [];

  constructor(readonly hub: Awaited<ReturnType<typeof startServerHub>>) {}

  /** Adds clusters until there are so many. */
  async grow(size: FleetSize) {
    const limit = pLimit(size.nodes > 100 ? 1 : 16);
    const added = Array.from({ length: size.clusters - this.agents.length }, () => {
      const index = this.agents.length;
      const agent = new SimulatedAgent(`cluster-${index}`, new SimulatedCluster(index, size));
      this.agents.push(agent);
      return agent;
    });
    await Promise.all(
      added.map((agent) =>
        limit(() => this.hub.admin.putCluster(agent.name).then(() => mustPush(agent, this.hub.url))),
      ),
    );
    await this.settled();
  }

  /** The CPU time so far of each of the hub's servers. */
  cpuMs(): Record<string, number> {
    const { service, workers, postgres, redis } = this.hub;
    const services = {
      api: service,
      worker: workers[0]!.service,
      Postgres: postgres.service,
      Redis: redis.service,
    };
    return Object.fromEntries(Object.entries(services).map(([name, { pid }]) => [name, cpuOf(pid)]));
  }

  /** How many clusters have an inbox that is ahead of their summary. */
  async backlog() {
    const sql = 'SELECT FROM inboxes JOIN observations USING (cluster_id) WHERE version > inbox_version';
    return (await this.hub.postgres.query(sql)).length;
  }

  async settled() {
    await until('the workers', async () => (await this.backlog()) === 0, 600_000);
    await until('the api', async () => (await this.hub.admin.getFleet()).unobservedClusterCount === 0);
  }

  /** The worker's own count of its jobs, and of the milliseconds that they took. */
  async jobTotals() {
    const { text } = await call(`${this.hub.workers[0]!.url}/metrics`);
    const total = (name: string) =>
      Number(new RegExp(`^fleetgauge_job_duration_seconds_${name} (.*)`, 'm').exec(text)?.[1]);
    return { jobs: total('count'), milliseconds: total('sum') * 1000 };
  }
}

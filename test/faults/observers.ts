import { setTimeout as sleep } from 'node:timers/promises';
import type { Cluster, ClusterList } from '#contracts/cluster.js';
import type { Dice } from '../builders/dice.js';
import { pod } from '../builders/objects.js';
import { memoryOf } from '../support/process-memory.js';
import type { Service } from '../support/service.js';
import { call } from '../support/simulated-agent.js';
import type { Model } from './model.js';
import type { Rig } from './rig.js';

/** A cluster that never changes, for schedulers to fight over. */
export const ROOM = { cluster: 'room', nodes: 5, places: 20 };
const MAX_MEMORY_MIB = 512;

/** Readers, schedulers and a look into the database, which report to the model throughout a run. */
export class Observers {
  private running: Promise<unknown> = Promise.resolve();
  private stopped = false;
  private excused: Service[] = [];

  constructor(
    private readonly rig: Rig,
    private readonly model: Model,
    private readonly dice: Dice,
  ) {}

  start() {
    const steps = [
      ...this.rig.apis.flatMap((api) => [() => this.read(api), () => this.reserve(api.url)]),
      () => this.inspectDatabase(),
      () => this.weigh(),
    ];
    this.running = Promise.all(
      steps.map(async (step) => {
        while (!this.stopped) await Promise.all([Promise.resolve(step()), sleep(200)]);
      }),
    );
  }

  /** These processes need not answer reads until the next call. */
  excuse(services: Service[]) {
    this.excused = services;
  }

  async stop() {
    this.stopped = true;
    await this.running;
  }

  private async read({ url, service }: Rig['apis'][number]) {
    const [askedAt, wasExcused] = [Date.now(), this.excused.includes(service)];
    const { status, text } = await call(`${url}/v1/clusters`, undefined, 30_000);
    if (status === 200) {
      const { items } = JSON.parse(text) as ClusterList;
      for (const cluster of items)
        if (cluster.name !== ROOM.cluster) this.model.served(url, cluster, askedAt);
    } else if (!wasExcused && !this.excused.includes(service)) {
      this.model.violate('reads go on', `${url} answered ${status}: ${text}`);
    }
  }

  private async reserve(url: string) {
    const workload = pod(undefined, { cpu: '1' });
    const request = {
      cluster: ROOM.cluster,
      workload,
      replicas: this.dice.between(1, 6),
      ttlSeconds: 2,
      maxAge: '24h',
    };
    const { status } = await call(`${url}/v1/reservations`, request, 5000);
    if (status === 201) this.model.counts.reservationsGranted++;
    this.model.answered('a reservation', status, [201, 409]);
  }

  private async inspectDatabase() {
    const rows = await this.rig.postgres
      .query<{ name: string; summary: Partial<Cluster>; reserved: number }>(
        `SELECT name, summary,
           (SELECT sum(replicas)::int FROM reservations r WHERE r.cluster_id = c.id AND expires_at > clock_timestamp()) AS reserved
         FROM clusters c JOIN summaries s ON s.cluster_id = c.id`,
      )
      // Postgres is down at times, by design.
      .catch(() => []);
    for (const { name, summary, reserved } of rows) {
      if (name !== ROOM.cluster) this.model.saw('the database', name, summary);
      if (reserved > ROOM.places) this.model.violate('reservations within the room', `${reserved} are held`);
    }
  }

  private weigh() {
    for (const { service } of this.rig.processes) {
      if (this.excused.includes(service)) continue;
      if (!service.isRunning)
        return this.model.violate(
          'no process ends by itself',
          `${service.ending}: ${service.output.slice(-2000)}`,
        );
      const { peak } = memoryOf(service.pid);
      if (peak > MAX_MEMORY_MIB) this.model.violate('bounded memory', `a process reached ${peak} MiB`);
    }
  }
}

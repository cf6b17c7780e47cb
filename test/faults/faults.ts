import { setTimeout as sleep } from 'node:timers/promises';
import { Redis } from 'ioredis';
import { type Service, until } from '../support/service.js';
import type { Members } from './members.js';
import { type Rig, STALE_AFTER_MS } from './rig.js';

export interface Fault {
  name: string;
  /** The processes that may fail to answer reads meanwhile. */
  silences?: Service[];
  inject: () => unknown;
}

const HOLD_MS = 2000;

async function restart(services: Service[], downMs: number) {
  await Promise.all(services.map((service) => service.stop('SIGKILL')));
  await sleep(downMs);
  // As a supervisor would: a hub process exits if Postgres is away when it starts.
  await Promise.all(services.map((service) => until('a restart', () => service.start())));
}

async function freeze(service: Service, milliseconds: number) {
  service.signal('SIGSTOP');
  await sleep(milliseconds);
  service.signal('SIGCONT');
}

export function everyFault({ processes, postgres, redis, links }: Rig, members: Members): Fault[] {
  const services = processes.map(({ service }) => service);
  const onProcesses = ['api 1', 'api 2', 'worker 1', 'worker 2'].flatMap((name, index): Fault[] => {
    const service = services[index]!;
    // A worker sleeps past its jobs' locks, so that it wakes up with work that another has since done.
    const frozenMs = name === 'worker 1' ? 12_000 : HOLD_MS;
    return [
      { name: `kill -9 ${name}`, silences: [service], inject: () => restart([service], 0) },
      { name: `SIGSTOP ${name}`, silences: [service], inject: () => freeze(service, frozenMs) },
    ];
  });
  return [
    ...onProcesses,
    {
      name: 'both api processes down for longer than --stale-after',
      silences: services.slice(0, 2),
      inject: () => restart(services.slice(0, 2), STALE_AFTER_MS + 1000),
    },
    {
      name: 'Redis flushed',
      async inject() {
        const client = new Redis(redis.url);
        await client.flushall().finally(() => client.disconnect());
      },
    },
    { name: 'Redis frozen', inject: () => freeze(redis.service, 2 * HOLD_MS) },
    { name: 'Redis restarted', inject: () => restart([redis.service], HOLD_MS) },
    {
      name: 'Postgres restarted',
      async inject() {
        await postgres.crash();
        await sleep(3 * HOLD_MS);
        await postgres.service.start();
      },
    },
    ...Object.entries(links).flatMap(([server, link]): Fault[] => [
      { name: `connections to ${server} cut`, inject: link.cut },
      { name: `connections to ${server} hung`, inject: () => (link.hang(), sleep(STALE_AFTER_MS)) },
    ]),
    { name: 'every agent reconnects at once', inject: () => members.reconnectAll() },
  ];
}

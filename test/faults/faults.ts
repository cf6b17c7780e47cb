import { setTimeout as sleep } from 'node:timers/promises';
import { type Service, until } from '../support/service.js';
import type { Members } from './members.js';
import type { Model } from './model.js';
import { type Rig, STALE_AFTER_MS } from './rig.js';
import { stallUploads } from './stalled-uploads.js';

export interface Fault {
  name: string;
  /** The processes that may fail to answer reads meanwhile. */
  silences?: Service[];
  inject: () => unknown;
}

const HOLD_MS = 2000;
/** Long enough for the fault that is paired with this one to end too. */
const RECOVERY_MS = 45_000;

async function restart(services: Service[], downMs: number) {
  await Promise.all(services.map((service) => service.stop('SIGKILL')));
  await sleep(downMs);
  await Promise.all(services.map((service) => service.start()));
}

async function freeze(service: Service, milliseconds: number) {
  service.signal('SIGSTOP');
  await sleep(milliseconds);
  service.signal('SIGCONT');
}

/** Checks that every api process comes to serve what has been acknowledged by now. */
async function checkFiguresMove({ apis }: Rig, model: Model) {
  const acknowledged = model.acknowledgedSteps();
  for (const { url, admin } of apis) {
    const hasCaughtUp = async () => model.hasReached((await admin.listClusters()).items, acknowledged);
    await until('new figures', hasCaughtUp, RECOVERY_MS).catch(() =>
      model.violate('figures keep moving', `${url} is frozen`),
    );
  }
}

/** The demoted primary stays up, and so do the connections to it. */
async function switchRedisOver(rig: Rig, model: Model) {
  [rig.redis, rig.standby] = [rig.standby, rig.redis];
  await rig.redis.call('replicaof', 'no', 'one');
  await rig.standby.call('replicaof', '127.0.0.1', rig.redis.port);
  await sleep(HOLD_MS);
  rig.links.redis.redirect(rig.redis.port);
  await checkFiguresMove(rig, model);
}

/** One agent's token holds as many uploads open as an api process takes from everyone. */
async function stallUploader({ apis, staller }: Rig, model: Model) {
  const drops = await Promise.all(
    apis.map(({ port }) => stallUploads(port, staller.cluster, staller.token, 512)),
  );
  await sleep(HOLD_MS);
  const before = model.acknowledgedSteps();
  const allGotThrough = () =>
    [...model.acknowledgedSteps()].every(([name, step]) => step > (before.get(name) ?? -1));
  await until('snapshots', allGotThrough, RECOVERY_MS).catch(() =>
    model.violate('no caller shuts out another', 'some members had no snapshot accepted'),
  );
  for (const drop of drops) drop();
}

/** The hub has --stale-after, from the correction, to get its ages right again. */
async function jumpClock({ clock }: Rig, model: Model) {
  model.isClockWrong = true;
  await clock.shift(3_600_000);
  await sleep(2 * HOLD_MS);
  await clock.shift(0);
  await sleep(STALE_AFTER_MS);
  model.isClockWrong = false;
}

export function everyFault(rig: Rig, members: Members, model: Model): Fault[] {
  const { processes, postgres, links } = rig;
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
    { name: 'Redis flushed', inject: () => rig.redis.call('flushall') },
    { name: 'Redis frozen', inject: () => freeze(rig.redis.service, 2 * HOLD_MS) },
    { name: 'Redis restarted', inject: () => restart([rig.redis.service], HOLD_MS) },
    { name: 'Redis switched over', inject: () => switchRedisOver(rig, model) },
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
      { name: `connections to ${server} hung`, inject: () => (link.silence(), sleep(STALE_AFTER_MS)) },
    ]),
    { name: "the hub's clock jumps an hour ahead and back", inject: () => jumpClock(rig, model) },
    { name: 'an uploader stalls', inject: () => stallUploader(rig, model) },
    { name: 'every agent reconnects at once', inject: () => members.reconnectAll() },
  ];
}

import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, it, onTestFinished } from 'vitest';
import { sizedCluster } from '../builders/objects.js';
import { template } from '../scheduling/scene.js';
import { AVAILABLE_CPU, conditionOf } from '../support/black-box.js';
import { startServerHub } from '../support/hub.js';
import { lacks } from '../support/programs.js';
import { shiftedClock } from '../support/shifted-clock.js';

const HOUR = 3_600_000;
const STALE_AFTER_MS = 2000;

describe.skipIf(lacks('a wrong clock', 'initdb', 'redis-server'))('a clock that was an hour ahead', () => {
  it.each(['runs', 'is down', 'has found a cluster silent'])(
    'leaves nothing wrong if it is corrected while the hub %s',
    async (state) => {
      const clock = shiftedClock();
      const hub = await startServerHub(['--stale-after', `${STALE_AFTER_MS}ms`], {
        variables: clock.variables,
      });
      onTestFinished(() => hub.close().then(clock.close));
      const { admin, services } = hub;
      const readyOf = async (name: string) => conditionOf(await admin.getCluster(name), 'Ready')?.status;
      const reserve = (cluster: string) =>
        admin.reserve({ cluster, workload: template(), replicas: 1, ttlSeconds: 1 });

      await clock.shift(HOUR);
      await admin.putCluster('silent');
      await expect
        .poll(() => admin.pushSnapshot('silent', sizedCluster(1)).then(() => reserve('silent')))
        .toBeDefined();
      // The hub notes the time once a second.
      await expect
        .poll(() =>
          hub.postgres.query("SELECT FROM ingest_window WHERE seen_at > now() + interval '30 minutes'"),
        )
        .toHaveLength(1);
      await admin.pushSnapshot('silent', sizedCluster(1));
      await reserve('silent');
      if (state === 'has found a cluster silent') await expect.poll(() => readyOf('silent')).toBe('Unknown');
      if (state === 'is down') await Promise.all(services.map((service) => service.stop()));
      await clock.shift(0);
      if (state === 'is down') await Promise.all(services.map((service) => service.start()));

      await expect.poll(() => readyOf('silent')).toBe('Unknown');
      await expect
        .poll(async () => Date.parse((await admin.getCluster('silent')).lastHeartbeatTime!) <= Date.now())
        .toBe(true);
      const { properties, lastHeartbeatTime } = await admin.getCluster('silent');
      expect(properties[AVAILABLE_CPU]?.stale).toBe(true);
      for (const time of [lastHeartbeatTime, properties[AVAILABLE_CPU]?.observationTime])
        expect(Date.parse(time!)).toBeLessThanOrEqual(Date.now());
      await expect(reserve('silent')).rejects.toThrow(/is not eligible/);
      await expect.poll(async () => (await admin.listReservations()).items).toEqual([]);

      const { items: events } = await admin.listEvents('silent');
      expect(
        events
          .filter(({ type }) => type === 'Ready')
          .map(({ status }) => status)
          .sort(),
      ).toEqual(['True', 'Unknown']);

      await admin.putCluster('new');
      for (const name of ['new', 'silent']) {
        await expect
          .poll(() => admin.pushSnapshot(name, sizedCluster(2)).then(() => readyOf(name)))
          .toBe('True');
      }
      for (let elapsed = 0; elapsed <= 1.5 * STALE_AFTER_MS; elapsed += 250) {
        await Promise.all([admin.pushSnapshot('new', sizedCluster(2)), sleep(250)]);
        expect(await readyOf('new')).toBe('True');
      }
    },
  );
});

it.skipIf(lacks('a wrong clock', 'initdb', 'redis-server'))(
  "finds a cluster silent although another api process's clock stays ahead",
  async () => {
    const hub = await startServerHub(['--stale-after', `${STALE_AFTER_MS}ms`]);
    onTestFinished(() => hub.close());
    await hub.admin.putCluster('silent');
    await expect.poll(() => hub.admin.pushSnapshot('silent', sizedCluster(1)).then(() => true)).toBe(true);
    await expect
      .poll(async () => {
        // What the other process would record.
        await hub.postgres.query(
          "UPDATE ingest_window SET seen_at = now() + interval '8 s', opened_at = CASE WHEN seen_at < now() + interval '3 s' THEN now() + interval '8 s' ELSE opened_at END",
        );
        return conditionOf(await hub.admin.getCluster('silent'), 'Ready')?.status;
      })
      .toBe('Unknown');
  },
);

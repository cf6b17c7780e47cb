import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it, onTestFinished } from 'vitest';
import type { BlackBox } from '../support/black-box.js';
import { cleanEnvironment } from '../support/hub.js';
import { REPOSITORY } from '../support/programs.js';
import { Service } from '../support/service.js';
import { clusterWith, snapshot } from './scene.js';

export function example(box: BlackBox) {
  it('waits for room, reserves it and ends', async () => {
    const code = /```js\n(.*?)```/s.exec(readFileSync(join(REPOSITORY, 'docs/scheduling.md'), 'utf8'))![1]!;
    const labels = { env: 'prod' };
    const [a, b] = [await clusterWith(box, [4], { labels }), await clusterWith(box, [4], { labels })];
    const { token } = await box.admin.createToken({ role: 'scheduler' });
    const scheduler = new Service(
      process.execPath,
      ['--input-type=module', '--eval', code],
      ({ output }) => output.includes('waiting: 4 replicas'),
      { cwd: REPOSITORY, env: cleanEnvironment({ FLEETGAUGE_HUB: box.hub.url, FLEETGAUGE_TOKEN: token }) },
    );
    onTestFinished(async () => void (await scheduler.stop()));
    await scheduler.start();

    await box.push(b, snapshot([4, 4]));
    await expect.poll(() => scheduler.isRunning).toBe(false);
    expect(await scheduler.stop()).toBe(0);
    const printed = scheduler.output.match(/^\{.*/gm)?.map((line): unknown => JSON.parse(line));
    for (const [cluster, replicas] of [
      [a, 4],
      [b, 8],
    ] as const) {
      const [reservation] = (await box.admin.listReservations({ cluster })).items;
      const metadata = { labels: { app: 'web', 'fleetgauge/reservation': reservation!.id } };
      expect(printed).toContainEqual({ cluster, replicas, template: { metadata, spec: expect.anything() } });
    }
  });
}

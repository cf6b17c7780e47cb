import { gzipSync } from 'node:zlib';
import { expect, it } from 'vitest';
import { describeHub, NODE_COUNT } from '../support/black-box.js';
import { ADMIN_TOKEN, startServerHub } from '../support/hub.js';
import { sizedCluster } from '../builders/objects.js';
import { memoryOf } from '../support/process-memory.js';
import { lacks } from '../support/programs.js';
import { rawRequest } from '../support/raw-request.js';
import { call } from '../support/simulated-agent.js';
import { lockTable } from './table-lock.js';

const MEBIBYTE = 1024 * 1024;
const start = () => startServerHub([], { variables: { NODE_OPTIONS: '--max-old-space-size=512' } });
const podsOf = (items: string) => `{"pods":{"items":[${items}]}}`;
const labelsOf = (count: number, value: string) =>
  Array.from({ length: count }, (_, key) => `"k${key}":${value}`).join();

describeHub(
  'with the default limits and 512 MiB of heap',
  !lacks('overload', 'initdb', 'redis-server') && start,
  (box) => {
    const push = (name: string, body: Buffer | object) =>
      call(`${box.hub.url}/v1/clusters/${name}/snapshots`, body);

    it.each<[string, () => string, number]>([
      ['50 million levels of nesting', () => '['.repeat(50e6), 400],
      ['30 million empty arrays', () => podsOf(`${'[],'.repeat(30e6)}[]`), 413],
      ['50 million numbers', () => podsOf(`${'1,'.repeat(50e6)}1`), 413],
      ['7 million bad containers', () => podsOf(`{"spec":{"containers":[${'1,'.repeat(7e6)}1]}}`), 400],
      [
        'a million bad labels',
        () => podsOf(`{"metadata":{"labels":{${labelsOf(1e6, '[]')}}},"spec":{}}`),
        400,
      ],
      ['a million bad quantities', () => podsOf(`{"spec":{"overhead":{${labelsOf(1e6, '"x"')}}}}`), 400],
      [
        '3 million negative counts',
        () => podsOf(`{"spec":{},"counts":[${'["a",-1],'.repeat(3e6)}["a",1]]}`),
        400,
      ],
      ['a huge exponent', () => podsOf('{"spec":{"overhead":{"cpu":"1e9999999999"}}}'), 400],
      ['a __proto__ label', () => podsOf('{"metadata":{"labels":{"__proto__":{"a":1}}},"spec":{}}'), 202],
    ])('survives %s', async (_title, body, status) => {
      const name = await box.register();
      expect((await push(name, gzipSync(body(), { level: 1 }))).status).toBe(status);
      expect((await box.push(await box.register(), sizedCluster(1))).properties[NODE_COUNT]?.value).toBe('1');
    });

    it('refuses 20 gzip bombs at once in bounded memory', async () => {
      const member = gzipSync(Buffer.alloc(64 * MEBIBYTE, ' '));
      const bomb = Buffer.concat(Array<Buffer>(64).fill(member));
      const name = await box.register();
      await box.hub.service.stop();
      await box.hub.service.start();
      const answers = await Promise.all(Array.from({ length: 20 }, () => push(name, bomb)));
      expect([...new Set(answers.map(({ status }) => status))]).toEqual([413]);
      expect(memoryOf(box.hub.service.pid).peak).toBeLessThan(1024);
    });

    it('answers 503 rather than queueing without end while the database hangs, and recovers', async () => {
      const names = await Promise.all(Array.from({ length: 20 }, () => box.register()));
      const pushes = Array.from({ length: 600 }, (_, index) =>
        rawRequest(`${box.hub.url}/v1/clusters/${names[index % 20]}/snapshots`, ADMIN_TOKEN),
      );
      // Connected and all but sent, so that they arrive well before the database's timeouts.
      const body = JSON.stringify(sizedCluster(2));
      await Promise.all(pushes.map(({ outgoing }) => new Promise((sent) => outgoing.write(body, sent))));
      const lock = await lockTable(box.hub.postgres.url, 'inboxes');
      for (const { outgoing } of pushes) outgoing.end();
      const answered = () => pushes.filter(({ status }) => status !== undefined);
      await expect.poll(() => answered().length).toBeGreaterThanOrEqual(600 - 512);
      const refused = answered();
      await lock.release();

      const texts = await Promise.all(refused.map(({ text }) => text()));
      expect(texts.filter((text) => text.includes('busy with other snapshots'))).toHaveLength(600 - 512);
      await Promise.all(pushes.map(({ response }) => response));
      expect(pushes.filter(({ status }) => status === 202)).toHaveLength(512);
      expect((await box.push(await box.register(), sizedCluster(3))).properties[NODE_COUNT]?.value).toBe('3');
    });
  },
);

import { execFileSync } from 'node:child_process';
import { afterAll, expect, it } from 'vitest';
import { lacks, program } from '../support/programs.js';
import { scratchFolder } from '../support/service.js';
import { startWatchedHub } from './watched-hub.js';

const folder = scratchFolder('embedded');
afterAll(folder.remove);

it.skipIf(lacks('a full disk', 'prlimit'))(
  'ends with one line when its write-ahead log cannot be written, and has lost nothing at the next start',
  async () => {
    const hub = await startWatchedHub(['--data-dir', folder.path]);
    await hub.servesNewFigures();
    // The log is written at an offset of several megabytes, so this limit fails it as a full disk would.
    execFileSync(program('prlimit'), ['--pid', String(hub.service.pid), '--fsize=1000000']);
    await expect(hub.push()).rejects.toThrow();
    await expect.poll(() => hub.service.ending).toBe('exit code 1');
    await expect
      .poll(() => hub.service.output)
      .toMatch(/\nfleetgauge: the embedded database has stopped: could not write to log file .*\n$/);

    await hub.service.start();
    expect(await hub.nodeCount()).toBe(1);
    await hub.servesNewFigures();
  },
);

it.each(['SIGTERM', 'SIGINT', 'SIGHUP'] as const)('logs that %s ended it', async (signal) => {
  const { service } = await startWatchedHub(['--data-dir', folder.path]);
  expect(await service.stop(signal)).toBe(0);
  await expect.poll(() => service.output).toContain(`"signal":"${signal}","msg":"shutting down"`);
});

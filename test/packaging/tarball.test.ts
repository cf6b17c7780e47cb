import { readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { run } from '../support/cli.js';
import { REPOSITORY } from '../support/programs.js';
import { scratchFolder } from '../support/service.js';

const folder = scratchFolder('tarball');
const unpacked = join(folder.path, 'package');
const manifest = JSON.parse(readFileSync(join(REPOSITORY, 'package.json'), 'utf8')) as {
  version: string;
  bin: { fleetgauge: string };
  dependencies: Record<string, string>;
};
const binary = join(unpacked, manifest.bin.fleetgauge);
let files: string[];

beforeAll(async () => {
  const packed = await run('npm', ['pack', '--json', '--ignore-scripts', '--pack-destination', folder.path], {
    cwd: REPOSITORY,
    env: { npm_config_cache: join(folder.path, 'cache'), npm_config_update_notifier: 'false' },
  });
  const [tarball] = JSON.parse(packed.stdout) as [{ filename: string; files: { path: string }[] }];
  files = tarball.files.map(({ path }) => path);
  await run('tar', ['-xzf', tarball.filename], { cwd: folder.path });
  symlinkSync(join(REPOSITORY, 'node_modules'), join(folder.path, 'node_modules'));
});
afterAll(folder.remove);

test('holds the built code and the migrations, and no tests or sources', () => {
  expect(files).toEqual(
    expect.arrayContaining([
      'LICENSE',
      'dist/apps/hub/hub.js',
      'dist/apps/agent/agent.js',
      'dist/libs/client/index.d.ts',
      'dist/libs/store/generated/client.js',
      expect.stringMatching(/^prisma\/migrations\/.*\.sql$/),
    ]),
  );
  expect(files.filter((file) => /\.test\.|^(apps|libs|test)\//.test(file))).toEqual([]);
});

test('imports only packages that an install brings', () => {
  const imported = files
    .filter((file) => file.endsWith('.js') && !file.includes('/dashboard/'))
    .flatMap((file) => [
      ...readFileSync(join(unpacked, file), 'utf8').matchAll(
        /(?:^(?:import|export) .*from |^import |\bimport\()['"]((?:@[\w-]+\/)?[\w-][\w.-]*)['"/]/gm,
      ),
    ])
    .map((match) => match[1]!);
  expect(imported).toContain('commander');
  expect([...new Set(imported)].filter((name) => !(name in manifest.dependencies))).toEqual([]);
});

test('its binary tells its version and reads a dump', async () => {
  expect((await run(binary, ['--version'])).stdout).toBe(`${manifest.version}\n`);
  const dumps = ['nodes', 'pods'].map((kind) => join(REPOSITORY, `test/cases/mixed-20/${kind}.json.gz`));
  expect((await run(binary, ['push', '--dry-run', '--cluster', 'a', '-f', ...dumps])).stdout).toContain(
    '20 nodes, 110 pods',
  );
});

test('a client command loads neither the server nor the parsers', async () => {
  const { stderr } = await run(binary, ['get', 'clusters'], { env: { NODE_DEBUG: 'esm' } });
  const loaded = new Set(
    Array.from(stderr.matchAll(/Storing \S*node_modules\/((?:@[^/]+\/)?[^/]+)/g), (match) => match[1]),
  );
  expect(loaded).toContain('commander');
  expect([...loaded].join(' ')).not.toMatch(
    /zod|yaml|streamparser|re2js|undici|pino|nestjs|prisma|bullmq|kubernetes/,
  );
});

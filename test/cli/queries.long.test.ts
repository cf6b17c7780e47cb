import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { fleetgauge } from '../support/cli.js';
import { ADMIN_TOKEN, BINARY, cleanEnvironment, startEmbeddedHub, type TestHub } from '../support/hub.js';
import { node, sizedCluster } from '../builders/objects.js';
import { freePort, Service, until } from '../support/service.js';

let hub: TestHub;
const env = () => ({ FLEETGAUGE_HUB: hub.url, FLEETGAUGE_TOKEN: ADMIN_TOKEN });
const cli = (args: string) => fleetgauge(args, { env: env() });
const names = async (args: string) => (await cli(`get ${args} -o name`)).stdout.match(/(?<=\/).*/g);

beforeAll(async () => {
  hub = await startEmbeddedHub(['--stale-after', '10m']);
  for (const name of ['big', 'mixed', 'unheard']) await hub.admin.putCluster(name);
  await hub.admin.pushSnapshot('big', {
    ...sizedCluster(10),
    apiEnablements: {
      items: [{ groupVersion: 'apps/v1', resources: [{ name: 'deployments', kind: 'Deployment' }] }],
    },
  });
  await hub.admin.pushSnapshot('mixed', {
    nodes: {
      items: [
        node('a', { cpu: '10' }),
        node('b', { cpu: '900m', 'nvidia.com/gpu': '1' }),
        node('c', { cpu: '2' }),
      ],
    },
    pods: { items: [] },
  });
  for (const name of ['big', 'mixed'])
    await until(name, async () => (await hub.admin.getCluster(name)).resources.cpu);
});
afterAll(() => hub.close());

describe('selecting and sorting', () => {
  test.each([
    ['clusters --property-selector kubernetes-fleet.io/node-count<5', ['mixed']],
    ['clusters --api-kinds apps/v1/Deployment', ['big']],
    ['clusters --max-age 1h --sort-by -name', ['mixed', 'big']],
    ['clusters --sort-by nodes', ['mixed', 'big', 'unheard']],
    ['clusters --sort-by=-available-nvidia.com/gpu', ['mixed', 'big', 'unheard']],
    ['nodes --cluster mixed --sort-by available-cpu', ['b', 'c', 'a']],
    ['nodes --cluster mixed --sort-by=-allocatable-nvidia.com/gpu', ['b', 'a', 'c']],
    ['node-groups --cluster mixed --group-by kubernetes.io/hostname --sort-by=-total-cpu', ['a', 'c', 'b']],
  ])('get %s', async (args, expected) => {
    expect(await names(args)).toEqual(expected);
  });

  test('tokens sort by expiry, with the lasting ones last', async () => {
    const ids = [];
    for (const expiresAt of [undefined, '2200-01-01T00:00:00Z', '2100-01-01T00:00:00Z']) {
      ids.unshift((await hub.admin.createToken({ role: 'reader', expiresAt })).id);
    }
    expect(await names('tokens --sort-by expires')).toEqual(ids);
  });

  test.each([
    ['clusters --sort-by colour', 0, /^Warning: .*colour/],
    ['clusters --max-age soon', 1, /maxAge/],
    ['nodes --sort-by pending-cpu', 2, /nodes sort by name, allocatable-RESOURCE/],
    ['nodes --max-age 1m', 2, /--max-age does not apply to nodes/],
    ['cluster big --max-age 1m', 2, /not both/],
    ['tokens -w', 2, /--watch does not apply/],
    ['cluster absent -w', 5, /not found/],
  ])('get %s says what is amiss', async (args, code, message) => {
    expect(await cli(`get ${args}`)).toMatchObject({ code, stderr: expect.stringMatching(message) });
  });
});

test('describe ends with the latest events', async () => {
  await hub.admin.pushSnapshot('big', {
    ...sizedCluster(10),
    pods: { error: { reason: 'Forbidden', message: 'no pods' } },
  });
  await expect
    .poll(async () => (await cli('describe cluster big')).stdout)
    .toMatch(/\nEvents:\n.*PodsCollected +False +Forbidden +no pods\n$/s);
});

describe('get clusters -w', () => {
  async function watch(args: string) {
    const words = [BINARY, 'get', ...args.split(' '), '-w'];
    const service = new Service(process.execPath, words, ({ output }) => output, {
      env: cleanEnvironment(env()),
    });
    onTestFinished(async () => void (await service.stop()));
    return service.start();
  }

  test('gives up at once on a hub that it has never reached', async () => {
    expect(await cli(`get clusters -w --hub http://127.0.0.1:${await freePort()}`)).toMatchObject({
      code: 3,
    });
  });

  test('prints a row for each change, and outlasts a restart of the hub', async () => {
    await hub.admin.putCluster('watched', { labels: { watch: 'yes' } });
    const [table, json] = await Promise.all([
      watch('clusters -l watch=yes'),
      watch('cluster watched -o json'),
    ]);
    await hub.admin.putCluster('unwatched');
    await hub.admin.pushSnapshot('watched', sizedCluster(2));
    await expect
      .poll(() => table.output)
      .toMatch(/^NAME .*\nwatched +NeverReported .*\nwatched +Ready +2\/2 /);

    await hub.service.stop('SIGTERM');
    await hub.service.start();
    await hub.admin.deleteCluster('watched');
    await expect.poll(() => table.output).toMatch(/\nWarning: .*trying again\n(.*\n)?watched +Removed\n/);
    await expect.poll(() => json.output).toContain('"type": "REMOVED"');
    expect(table.output + json.output).not.toContain('unwatched');
  });
});

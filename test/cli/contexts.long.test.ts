import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { fleetgauge } from '../support/cli.js';
import { type ControlPlane, startControlPlane } from '../support/control-plane.js';
import { ADMIN_TOKEN, startHubProcess } from '../support/hub.js';
import { node } from '../builders/objects.js';
import { lacks } from '../support/programs.js';
import { scratchFiles } from '../support/scratch-files.js';
import { freePort, scratchFolder } from '../support/service.js';

const ARN = 'arn:aws:eks:us-east-1:111122223333:cluster/prod';

describe.skipIf(lacks('hub --all-contexts', 'etcd', 'kube-apiserver'))('hub --all-contexts', () => {
  const save = scratchFiles();
  const home = scratchFolder('contexts');
  const env = { XDG_DATA_HOME: home.path, XDG_STATE_HOME: home.path };
  let plane: ControlPlane;
  let hub: Awaited<ReturnType<typeof startHubProcess>>;
  let kubeconfig: string;

  beforeAll(async () => {
    plane = await startControlPlane();
    await plane.request('POST', '/api/v1/nodes', node('n1'));
    const context = (name: string, cluster: string, user = 'admin') => ({ name, context: { cluster, user } });
    kubeconfig = save({
      clusters: [
        { name: 'up', cluster: { server: plane.url, 'certificate-authority': plane.caFile } },
        { name: 'down', cluster: { server: `https://127.0.0.1:${await freePort()}` } },
      ],
      users: [{ name: 'admin', user: { token: plane.adminToken } }],
      contexts: [
        context('broken', 'up', 'nobody'),
        context('me@Old', 'down'),
        context(ARN, 'up'),
        context('twin', 'up'),
      ],
    });
    hub = await startHubProcess(['--all-contexts', '--kubeconfig', kubeconfig], env);
  });
  afterAll(async () => {
    await Promise.all([hub?.service.stop(), plane?.close()]);
    home.remove();
  });

  test('serves the reachable cluster once, shows the unreachable one as such, and says what it left out', async () => {
    await expect
      .poll(async () =>
        (await hub.admin.listClusters()).items.map((it) => [
          it.name,
          it.resources.cpu?.available,
          it.conditions.find(({ type }) => type === 'Ready')?.status,
        ]),
      )
      .toEqual([
        ['old', undefined, 'False'],
        ['prod', '4000m', 'True'],
      ]);
    expect(hub.service.output).toContain(
      `context twin is left out: it is the same cluster as context ${ARN}`,
    );
    expect(hub.service.output).toContain('context broken is left out: no user');
  });

  test('a context that does not exist ends the process with one line', async () => {
    expect(await fleetgauge(['hub', '--kubeconfig', kubeconfig, '--context', 'typo'])).toMatchObject({
      code: 1,
      stderr: expect.stringMatching(/^fleetgauge: no context "typo" .*twin\)\n$/),
    });
  });

  test("a killed hub's record is not followed", async () => {
    const get = () => fleetgauge('get clusters', { env: { ...env, FLEETGAUGE_ADMIN_TOKEN: ADMIN_TOKEN } });
    expect((await get()).code).toBe(0);
    await hub.service.stop('SIGKILL');
    expect((await get()).stderr).toContain('none runs here');
  });
});

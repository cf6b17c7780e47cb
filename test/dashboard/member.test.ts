import { expect, onTestFinished, test } from 'vitest';
import { agentProcess } from '../agent/agent-process.js';
import { node } from '../builders/objects.js';
import { startControlPlane } from '../support/control-plane.js';
import { startServerHub } from '../support/hub.js';
import { lacks } from '../support/programs.js';
import { expectText, region } from './browser.js';
import { describeDashboard, HUB_AWAY } from './scene.js';

describeDashboard(
  'with a real agent, and a hub on Postgres',
  (scene) => {
    const { join, open } = scene;

    test('follows a cluster through pending pods, a cordon, a failed node and an outage of the hub', async () => {
      const plane = await startControlPlane({ scheduler: true });
      onTestFinished(() => plane.close());
      await plane.request('POST', '/api/v1/nodes', node('a'));
      await join('member');
      const { token } = await scene.admin.createToken({ role: 'agent', cluster: 'member' });
      const flags = ['--hub', scene.hub.url, '--cluster', 'member', '--kubeconfig', plane.kubeconfig];
      const agent = await agentProcess(flags, token).start();
      onTestFinished(async () => void (await agent.stop()));
      const page = await open('#/clusters/member', HUB_AWAY);
      const title = page.locator('.title');
      await expectText(title).toContain('member Ready');

      const containers = [{ name: 'app', image: 'app', resources: { requests: { cpu: '3' } } }];
      for (const name of ['one', 'two', 'three'])
        await plane.request('POST', '/api/v1/namespaces/default/pods', {
          metadata: { name },
          spec: { containers },
        });
      await expectText(title).toContain('Pods pending');
      await expectText(region(page, 'Pending work')).toMatch(
        /pods in default requesting cpu 6 2 .*Insufficient cpu/,
      );

      await plane.request('PATCH', '/api/v1/nodes/a', { spec: { unschedulable: true } });
      await expectText(title).toContain('Cordoned');
      await plane.request('PATCH', '/api/v1/nodes/a/status', {
        status: { conditions: [{ type: 'Ready', status: 'False' }] },
      });
      await expectText(title).toContain('Nodes down');
      await expectText(page.getByRole('figure', { name: 'Ready nodes' })).toContain('Now · 0 of 1');

      await Promise.all(scene.hub.services.map((service) => service.stop()));
      await expectText(page.getByRole('main')).toMatch(/The hub is out of reach.* last updated 2\ds ago/);
      await Promise.all(scene.hub.services.map((service) => service.start()));
      await expectText(region(page, 'Condition changes')).toContain('HubUnavailable');
      await expect.poll(() => page.locator('.stale-band').count()).toBe(4);
    });
  },
  !lacks(
    'the dashboard with an agent',
    'postgres',
    'redis-server',
    'etcd',
    'kube-apiserver',
    'kube-scheduler',
  ) && (() => startServerHub(['--stale-after', '12s'])),
);

import { randomUUID } from 'node:crypto';
import { expect, onTestFinished } from 'vitest';
import { sizedCluster } from '../builders/objects.js';
import { NODE_COUNT } from '../support/black-box.js';
import { fleetgauge } from '../support/cli.js';
import { ADMIN_TOKEN, startHubProcess } from '../support/hub.js';
import { call } from '../support/simulated-agent.js';

/** A hub process with one cluster, seen as its operator sees it. It ends with the test. */
export async function startWatchedHub(args: string[], variables: Record<string, string> = {}) {
  const hub = await startHubProcess(args, variables);
  onTestFinished(async () => void (await hub.service.stop()));
  const { name } = await hub.admin.putCluster(randomUUID());
  let nodes = 0;
  const push = () => hub.admin.pushSnapshot(name, sizedCluster(++nodes));
  const nodeCount = async () => Number((await hub.admin.getCluster(name)).properties[NODE_COUNT]?.value);
  return {
    ...hub,
    push,
    nodeCount,
    servesNewFigures: async () => {
      await push();
      await expect.poll(nodeCount).toBe(nodes);
    },
    checks: async () => (JSON.parse((await call(`${hub.url}/readyz`)).text) as { checks: object }).checks,
    metric: async (metric: string) =>
      Number(new RegExp(`^${metric} (.*)`, 'm').exec((await call(`${hub.url}/metrics`)).text)?.[1]),
  };
}

/** The one line with which a hub refuses to start. */
export async function failedStart(variables: Record<string, string>) {
  const env = { FLEETGAUGE_ADMIN_TOKEN: ADMIN_TOKEN, ...variables };
  const { code, stderr } = await fleetgauge('hub --port 0', { env });
  expect([code, stderr.trim().split('\n').length], stderr).toEqual([1, 1]);
  return stderr;
}

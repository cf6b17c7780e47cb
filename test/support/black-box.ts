import { afterAll, beforeAll, describe } from 'vitest';
import type { Cluster, Registration } from '#contracts/cluster.js';
import type { Snapshot } from '#contracts/snapshot.js';
import { ADMIN_TOKEN, type TestHub } from './hub.js';
import { until } from './service.js';

let registered = 0;

export const NODE_COUNT = 'kubernetes-fleet.io/node-count';
export const AVAILABLE_CPU = 'resources.kubernetes-fleet.io/available-cpu';

export function conditionOf(cluster: Cluster, type: string) {
  return cluster.conditions.find((condition) => condition.type === type);
}

/** Drives a hub through its HTTP API alone. */
export class BlackBox<Hub extends TestHub = TestHub> {
  hub!: Hub;

  get admin() {
    return this.hub.admin;
  }

  async register(registration?: Registration) {
    return (await this.admin.putCluster(`cluster-${++registered}`, registration)).name;
  }

  /** Gives the cluster once this snapshot has been worked off. */
  async push(name: string, snapshot: Snapshot) {
    const before = await this.admin.getCluster(name);
    await this.admin.pushSnapshot(name, snapshot);
    return this.waitFor(name, ({ lastHeartbeatTime }) => lastHeartbeatTime !== before.lastHeartbeatTime);
  }

  waitFor(name: string, check: (cluster: Cluster) => unknown) {
    return until(
      `${name} to reach the expected state`,
      async () => {
        const cluster = await this.admin.getCluster(name);
        if (!check(cluster)) throw new Error(`last seen as ${JSON.stringify(cluster)}`);
        return cluster;
      },
      60_000,
    );
  }

  async send(
    method: string,
    path: string,
    body?: string | Buffer | object,
    headers: Record<string, string> = {},
  ) {
    const response = await fetch(this.hub.url + path, {
      method,
      headers: { authorization: `Bearer ${ADMIN_TOKEN}`, 'content-type': 'application/json', ...headers },
      body: typeof body === 'string' || Buffer.isBuffer(body) ? body : JSON.stringify(body),
    });
    const text = await response.text();
    const isJson = text !== '' && response.headers.get('content-type')?.includes('json');
    const json = (isJson ? JSON.parse(text) : {}) as Record<string, unknown>;
    return { status: response.status, headers: response.headers, text, json };
  }
}

/** A suite with a hub of its own. */
export function describeHub<Hub extends TestHub>(
  title: string,
  start: (() => Promise<Hub>) | false,
  define: (box: BlackBox<Hub>) => void,
) {
  describe.skipIf(!start)(title, () => {
    const box = new BlackBox<Hub>();
    beforeAll(async () => {
      if (start) box.hub = await start();
    });
    afterAll(() => box.hub?.close());
    define(box);
  });
}

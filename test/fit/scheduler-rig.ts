// A real control plane beside a hub, for tests that compare an answer with what kube-scheduler binds.
import type { FitRequest } from '#contracts/fit.js';
import { type ControlPlaneOptions, startControlPlane } from '../support/control-plane.js';
import { BINARY, cleanEnvironment, startEmbeddedHub } from '../support/hub.js';
import { Service } from '../support/service.js';

/** 1 to FIT_SEEDS. */
export function fitSeeds(byDefault: number) {
  return Array.from({ length: Number(process.env.FIT_SEEDS ?? byDefault) }, (_unused, index) => index + 1);
}

export async function startSchedulerRig(options: ControlPlaneOptions = {}) {
  const [plane, hub] = await Promise.all([
    startControlPlane({ scheduler: true, ...options }),
    startEmbeddedHub(),
  ]);
  let clusters = 0;

  /** Has a real agent report the control plane as it is now, as a new cluster. Gives that cluster's fit. */
  async function observe(kubeconfig = plane.kubeconfig) {
    // A cluster's UID can be bound to one name only.
    if (clusters > 0) await hub.admin.rebindCluster(`member-${clusters}`);
    const name = `member-${++clusters}`;
    await hub.admin.putCluster(name);
    const { token } = await hub.admin.createToken({ role: 'agent', cluster: name });
    const agent = await new Service(
      process.execPath,
      [BINARY, 'agent', '--hub', hub.url, '--cluster', name, '--kubeconfig', kubeconfig],
      async () => (await hub.admin.getCluster(name)).properties['kubernetes-fleet.io/node-count'],
      { env: cleanEnvironment({ FLEETGAUGE_TOKEN: token }) },
    ).start();
    await agent.stop();
    return async (request: FitRequest) =>
      (await hub.admin.fit({ ...request, clusters: [name] })).clusters[0]!;
  }

  return {
    plane,
    hub,
    observe,
    lastObserved: () => `member-${clusters}`,
    close: () => Promise.all([plane.close(), hub.close()]),
  };
}

export type SchedulerRig = Awaited<ReturnType<typeof startSchedulerRig>>;

/** How the answers compared with what was bound. With FIT_SEEDS set, `print` shows it. */
export class Tally {
  private readonly counts = {
    equal: 0,
    equalAtZero: 0,
    lower: 0,
    higher: 0,
    flaggedEqual: 0,
    flaggedLower: 0,
    flaggedHigher: 0,
  };

  add(answered: number, bound: number, isFlagged: boolean) {
    if (answered < bound) this.counts[isFlagged ? 'flaggedLower' : 'lower']++;
    else if (answered > bound) this.counts[isFlagged ? 'flaggedHigher' : 'higher']++;
    else this.counts[isFlagged ? 'flaggedEqual' : bound === 0 ? 'equalAtZero' : 'equal']++;
  }

  print(theme: string) {
    if (process.env.FIT_SEEDS) process.stderr.write(`${theme} ${JSON.stringify(this.counts)}\n`);
  }
}

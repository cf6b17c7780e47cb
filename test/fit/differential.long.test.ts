// The hub's count, fed by the real agent, against what a real kube-scheduler binds. docs/fit.md has the method.
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { type ControlPlane, startControlPlane } from '../support/control-plane.js';
import { BINARY, cleanEnvironment, startEmbeddedHub, type TestHub } from '../support/hub.js';
import { lacks } from '../support/programs.js';
import { Service, until } from '../support/service.js';
import { addNamespaceRules, countBound, loadSeed } from './member-cluster.js';
import { fitSeeds, Tally } from './scheduler-rig.js';
import { template } from '../builders/workloads.js';

const CLUSTER = 'member';
const WORKLOADS_PER_SEED = 20;

describe.skipIf(lacks('the differential fit test', 'etcd', 'kube-apiserver', 'kube-scheduler'))('fit', () => {
  let plane: ControlPlane;
  let hub: TestHub;
  let agent: Service;
  const tally = new Tally();

  beforeAll(async () => {
    [plane, hub] = await Promise.all([startControlPlane({ scheduler: true }), startEmbeddedHub()]);
    await hub.admin.putCluster(CLUSTER);
    const { token } = await hub.admin.createToken({ role: 'agent', cluster: CLUSTER });
    const args = [BINARY, 'agent', '--hub', hub.url, '--cluster', CLUSTER, '--kubeconfig', plane.kubeconfig];
    const hasReported = async () => (await hub.admin.getCluster(CLUSTER)).lastHeartbeatTime;
    const env = cleanEnvironment({ FLEETGAUGE_TOKEN: token });
    agent = await new Service(process.execPath, args, hasReported, { env }).start();
  });

  afterAll(async () => {
    await agent?.stop();
    await Promise.all([plane?.close(), hub?.close()]);
    tally.print('plain');
  });

  const fitOf = async (workload: object) => (await hub.admin.fit({ workload })).clusters[0]!;

  /** Each kind is watched in order, so once the hub shows the last object of each, it has them all. */
  async function hubHasSeen(seed: number, lastNode: string) {
    const [namespace, cpu] = [`seed-${seed}-marker`, `${seed}m`];
    await plane.request('POST', '/api/v1/namespaces/team-a/pods', {
      metadata: { name: 'marker' },
      spec: {
        schedulerName: 'none',
        containers: [{ name: 'a', image: 'a', resources: { requests: { cpu } } }],
      },
    });
    await addNamespaceRules(plane, namespace, {
      limitRange: { spec: { limits: [{ type: 'Container', default: { cpu } }] } },
      quota: { spec: { hard: { cpu } }, status: { hard: { cpu }, used: { cpu } } },
    });
    await until(`the hub to show seed ${seed}`, async () => {
      const { resources } = await hub.admin.getCluster(CLUSTER);
      const { items } = await hub.admin.listNodes(CLUSTER);
      const { reasons } = await fitOf(template({}, {}, { namespace }));
      return (
        resources.cpu?.pending === cpu &&
        items.some(({ name }) => name === lastNode) &&
        reasons.some((reason) => reason.includes('cpu has 0m left'))
      );
    });
  }

  it.each(fitSeeds(2))('equals what kube-scheduler binds, on seed %i', async (seed) => {
    const { templates, nodeNames } = await loadSeed(plane, seed, WORKLOADS_PER_SEED);
    await hubHasSeen(seed, nodeNames.at(-1)!);
    const answers = await Promise.all(templates.map(fitOf));

    for (const [index, workload] of templates.entries()) {
      const answer = answers[index]!;
      const { bound, stop } = await countBound(plane, workload);
      const story = JSON.stringify({ workload, answer, stop });
      tally.add(answer.replicas!, bound, answer.notEvaluated.length > 0);
      if (answer.orderDependent) {
        // The scheduler breaks ties at random. That the count can be reached is binding-run.test.ts's to show.
        expect.soft(answer.replicas! > 0, story).toBe(bound > 0);
      } else {
        expect.soft(answer, story).toMatchObject({ replicas: bound, notEvaluated: [] });
      }
    }
  });
});

import { expect, it, onTestFinished } from 'vitest';
import type { Pod } from '#domain/kubernetes/objects.js';
import { agentProcess } from '../agent/agent-process.js';
import { describeHub } from '../support/black-box.js';
import { startControlPlane } from '../support/control-plane.js';
import { startEmbeddedHub } from '../support/hub.js';
import { node } from '../builders/objects.js';
import { lacks } from '../support/programs.js';
import { fitIn, template } from './scene.js';

const TITLE = 'a placement on two real control planes';
const PODS = '/api/v1/namespaces/default/pods';
const workload = template('1500m');

describeHub(TITLE, !lacks(TITLE, 'etcd', 'kube-apiserver', 'kube-scheduler') && startEmbeddedHub, (box) => {
  async function join(name: string, cpus: number[]) {
    const plane = await startControlPlane({ scheduler: true });
    onTestFinished(() => plane.close());
    for (const [index, cpu] of cpus.entries()) {
      await plane.request('POST', '/api/v1/nodes', node(`n${index}`, { cpu: String(cpu) }));
    }
    await box.admin.putCluster(name);
    const { token } = await box.admin.createToken({ role: 'agent', cluster: name });
    const agent = agentProcess(
      ['--hub', box.hub.url, '--cluster', name, '--kubeconfig', plane.kubeconfig],
      token,
    );
    onTestFinished(async () => void (await agent.stop()));
    await agent.start();
    await box.waitFor(name, ({ resources }) => resources.cpu);

    let created = 0;
    return {
      async create(count: number, labels: object) {
        for (const last = created + count; created < last; created++) {
          await plane.request('POST', PODS, { ...workload, metadata: { name: `web-${created}`, labels } });
        }
      },
      async outcomes() {
        const { items } = await plane.request<{ items: Pod[] }>('GET', PODS);
        const isRefused = ({ status }: Pod) =>
          status?.conditions?.some(({ reason }) => reason === 'Unschedulable');
        return {
          bound: items.filter(({ spec }) => spec?.nodeName).length,
          refused: items.filter(isRefused).length,
        };
      },
    };
  }

  it('is bound in full by kube-scheduler, drains to zero, and never lets fit overstate', async () => {
    const [east, west] = await Promise.all([join('east', [4, 4, 7]), join('west', [2, 5])]);
    const { selected, reserved } = await box.admin.place({
      workload,
      replicas: 9,
      reserve: { ttlSeconds: 600 },
    });
    expect([reserved, selected.map(({ fit, replicas }) => [fit, replicas])]).toEqual([
      true,
      [
        [8, 6],
        [4, 3],
      ],
    ]);

    await Promise.all(
      [east, west].map(async (member, index) => {
        const { name, fit, replicas, reservation } = selected[index]!;
        const { id, podLabels } = reservation!;
        const seen = new Set<number | undefined>();
        const remaining = async () => {
          seen.add(await fitIn(box.admin, name, workload));
          return (await box.admin.getReservation(id)).remaining;
        };
        for (const left of [replicas! - 1, 0]) {
          await member.create((await remaining()) - left, { ...workload.metadata.labels, ...podLabels });
          await expect.poll(remaining, { interval: 10 }).toBe(left);
        }
        expect(await member.outcomes()).toEqual({ bound: replicas, refused: 0 });

        // What fit said all along is what kube-scheduler then takes, and not one more.
        const spare = fit! - replicas!;
        await remaining();
        expect([...seen]).toEqual([spare]);
        await member.create(spare + 1, workload.metadata.labels);
        await expect.poll(() => member.outcomes()).toEqual({ bound: fit, refused: 1 });
      }),
    );
  });
});

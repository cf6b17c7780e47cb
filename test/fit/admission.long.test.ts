// RuntimeClasses, namespaces and ExtendedResourceToleration, against a real kube-apiserver and kube-scheduler.
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { Dice } from '../builders/dice.js';
import { lacks } from '../support/programs.js';
import { until } from '../support/service.js';
import { addNamespaceRules, countBound } from './member-cluster.js';
import { randomNode, randomQuota, randomRuntimeClass, randomTemplate } from './random-admission.js';
import { fitSeeds, type SchedulerRig, startSchedulerRig, Tally } from './scheduler-rig.js';

const WORKLOADS_PER_SEED = 20;

describe.skipIf(lacks('the differential test of admission', 'etcd', 'kube-apiserver', 'kube-scheduler'))(
  'admission',
  () => {
    let rig: SchedulerRig;
    const tally = new Tally();

    beforeAll(async () => {
      rig = await startSchedulerRig({
        apiServerArgs: ['--enable-admission-plugins=ExtendedResourceToleration'],
      });
      for (const name of ['open', 'closing'])
        await rig.plane.request('POST', '/api/v1/namespaces', { metadata: { name } });
      // With no controller to empty it, it stays Terminating.
      await rig.plane.request('DELETE', '/api/v1/namespaces/closing');
    });
    afterAll(async () => {
      await rig?.close();
      tally.print('admission');
    });

    async function loadSeed(seed: number) {
      const { plane } = rig;
      const dice = new Dice(seed);
      await plane.request('DELETE', '/api/v1/nodes');
      for (const node of dice.list(8, 10, (index) => randomNode(dice, `seed-${seed}-node-${index}`)))
        await plane.request('POST', '/api/v1/nodes', node);
      const classes = dice.list(4, 4, (index) => randomRuntimeClass(dice, `seed-${seed}-class-${index}`));
      for (const each of classes) await plane.request('POST', '/apis/node.k8s.io/v1/runtimeclasses', each);

      const templates = [];
      for (let index = 0; index < WORKLOADS_PER_SEED; index++) {
        const rules = dice.maybe(20, () => randomQuota(dice));
        const namespace = rules
          ? `seed-${seed}-quota-${index}`
          : (dice.maybe(10, () => dice.pick('absent', 'closing')) ?? 'open');
        if (rules) await addNamespaceRules(plane, namespace, rules);
        templates.push(randomTemplate(dice, namespace, classes));
      }
      return templates;
    }

    it.each(fitSeeds(2))('lets in as many as the real ones do, on seed %i', async (seed) => {
      const templates = await loadSeed(seed);
      // On a busy machine, an agent's first snapshot can go out before the optional sections are listed.
      const answers = await until('a snapshot with every section', async () => {
        const fit = await rig.observe();
        const { name } = await fit({ workload: templates[0]! });
        await rig.hub.admin.putCluster(name, { extendedResourceToleration: true });
        const all = await Promise.all(templates.map((workload) => fit({ workload })));
        return JSON.stringify(all).includes('Listing') ? undefined : all;
      });

      for (const [index, workload] of templates.entries()) {
        const answer = answers[index]!;
        const { bound, stop } = await countBound(rig.plane, workload).catch((error: Error) => {
          if (!/^POST .*: 404 /.test(error.message)) throw error;
          return { bound: 0, stop: error.message };
        });
        const story = JSON.stringify({ workload, answer, stop });
        expect.soft(answer, story).toMatchObject({ replicas: bound, notEvaluated: [] });
        tally.add(answer.replicas!, bound, answer.notEvaluated.length > 0);
      }
    });
  },
);

// Counts, victims and nominated pods against a real kube-scheduler. docs/preemption.md has the method.
import { setTimeout as sleep } from 'node:timers/promises';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { Dice } from '../builders/dice.js';
import {
  NAMESPACES,
  preemptingTemplate,
  PRIORITY_CLASSES,
  priorityCluster,
} from '../builders/priority-cluster.js';
import { lacks } from '../support/programs.js';
import { addNamespaceRules } from './member-cluster.js';
import { fitSeeds, type SchedulerRig, startSchedulerRig, Tally } from './scheduler-rig.js';

const WORKLOADS_PER_SEED = 10;
const CLASSES = '/apis/scheduling.k8s.io/v1/priorityclasses';

type Cluster = ReturnType<typeof priorityCluster>;
type Template = ReturnType<typeof preemptingTemplate>;

interface LivePod {
  metadata: { name: string; namespace: string; deletionTimestamp?: string };
  spec: { nodeName?: string };
  status: { nominatedNodeName?: string; conditions?: { type: string; message?: string }[] };
}

const podsOf = (namespace: string) => `/api/v1/namespaces/${namespace}/pods`;
const pathOf = ({ metadata }: Pick<LivePod, 'metadata'>) => `${podsOf(metadata.namespace)}/${metadata.name}`;

describe.skipIf(lacks('the preemption test', 'etcd', 'kube-apiserver', 'kube-scheduler'))('priority', () => {
  let rig: SchedulerRig;
  const tallies = { 'without preemption': new Tally(), 'with preemption': new Tally(), victims: new Tally() };
  const request: SchedulerRig['plane']['request'] = (...args) => rig.plane.request(...args);
  const listPods = async () => (await request<{ items: LivePod[] }>('GET', '/api/v1/pods')).items;

  beforeAll(async () => {
    rig = await startSchedulerRig();
    await Promise.all([
      ...PRIORITY_CLASSES.map((each) => request('POST', CLASSES, each)),
      ...NAMESPACES.map((name) => request('POST', '/api/v1/namespaces', { metadata: { name } })),
    ]);
  });

  afterAll(async () => {
    await rig?.close();
    for (const [theme, tally] of Object.entries(tallies)) tally.print(theme);
  });

  /** Quicker than `until`, since every replica is waited for. */
  async function decided(path: string, isDecided: (pod: LivePod) => boolean | Promise<boolean>) {
    for (const deadline = Date.now() + 15_000; ; await sleep(5)) {
      const pod = await request<LivePod>('GET', path);
      if (await isDecided(pod)) return pod;
      if (Date.now() > deadline) throw new Error(`the scheduler has not decided: ${JSON.stringify(pod)}`);
    }
  }

  /** Leaves just the cluster's own pods, and makes those again that were evicted or lost their nomination. */
  async function restore({ running, nominated }: Cluster) {
    const wanted = new Set([...running, ...nominated].map(pathOf));
    const kept = new Set<string>();
    const gone = (await listPods()).filter((pod) => {
      const isKept = wanted.has(pathOf(pod)) && (pod.spec.nodeName ?? pod.status.nominatedNodeName);
      if (isKept) kept.add(pathOf(pod));
      return !isKept;
    });
    // Waiting replicas go first, or they would take the room that the others leave.
    for (const isBound of [false, true]) {
      const some = gone.filter(({ spec }) => Boolean(spec.nodeName) === isBound);
      await Promise.all(some.map((pod) => request('DELETE', `${pathOf(pod)}?gracePeriodSeconds=0`)));
    }
    const missing = <Pod extends Pick<LivePod, 'metadata'>>(pods: Pod[]) =>
      pods.filter((pod) => !kept.has(pathOf(pod)));
    await Promise.all([
      ...missing(running).map(async (pod) => {
        await request('POST', podsOf(pod.metadata.namespace), pod);
        if (pod.metadata.deletionTimestamp) await request('DELETE', `${pathOf(pod)}?gracePeriodSeconds=3600`);
      }),
      ...missing(nominated).map(async (pod) => {
        await request('POST', podsOf(pod.metadata.namespace), pod);
        await decided(pathOf(pod), ({ status }) => status.conditions !== undefined);
        await request('PATCH', `${pathOf(pod)}/status`, { status: pod.status });
      }),
    ]);
  }

  /** In place of the kubelet, for victims that were terminating already. */
  async function endTerminatingVictims() {
    for (const pod of await listPods()) {
      const isVictim = pod.status.conditions?.some(({ type }) => type === 'DisruptionTarget');
      if (isVictim && pod.metadata.deletionTimestamp)
        await request('DELETE', `${pathOf(pod)}?gracePeriodSeconds=0`).catch(() => undefined);
    }
  }

  /** Creates one replica after another until one is refused or has no node even by preemption. */
  async function bindAll({ metadata, spec }: Template, { running }: Cluster) {
    const hasTerminating = running.some((pod) => pod.metadata.deletionTimestamp);
    let [bound, beforePreempting] = [0, Infinity];
    for (; ; bound++) {
      const replica = { metadata: { ...metadata, name: `replica-${bound}` }, spec };
      const isRefused = await request('POST', podsOf(metadata.namespace), replica).then(
        () => false,
        (error: Error) => error.message.includes('exceeded quota') || Promise.reject(error),
      );
      if (isRefused) break;
      let createdAt = Date.now();
      const last = await decided(pathOf(replica), async ({ spec, status }) => {
        if (spec.nodeName) return true;
        if (status.nominatedNodeName && hasTerminating) await endTerminatingVictims();
        // kube-scheduler 1.34 can miss that a victim has freed a host port, and then waits five minutes.
        if (status.nominatedNodeName && Date.now() > createdAt + 3000) {
          await request('DELETE', `${pathOf(replica)}?gracePeriodSeconds=0`);
          // No controller gives the deleted pod's quota back.
          const quota = `/api/v1/namespaces/${metadata.namespace}/resourcequotas/rules/status`;
          if (metadata.namespace.includes('-quota-'))
            await request('PATCH', quota, { status: { used: { pods: String(bound) } } });
          await request('POST', podsOf(metadata.namespace), replica);
          createdAt = Date.now();
        }
        return /preemption: (0\/|not eligible due to preemptionPolicy)/.test(
          status.conditions?.[0]?.message ?? '',
        );
      });
      if (!last.spec.nodeName) break;
      if (beforePreempting > bound && (await victimsAmong(running)).length > 0) beforePreempting = bound;
    }
    return {
      bound,
      beforePreempting: Math.min(bound, beforePreempting),
      victims: await victimsAmong(running),
    };
  }

  async function victimsAmong(running: Cluster['running']) {
    const left = new Set((await listPods()).map(pathOf));
    return running
      .filter((pod) => !left.has(pathOf(pod)))
      .map(({ metadata, spec }) => ({ namespace: metadata.namespace, priority: spec.priority, pods: 1 }))
      .sort((a, b) => a.priority - b.priority);
  }

  async function underQuota(dice: Dice, namespace: string) {
    const hard = { pods: String(dice.between(2, 7)) };
    const matchExpressions = [
      { scopeName: 'PriorityClass', operator: 'In', values: ['standard', 'level-47'] },
    ];
    await addNamespaceRules(rig.plane, namespace, {
      limitRange: { spec: { limits: [] } },
      quota: { spec: { hard, scopeSelector: { matchExpressions } }, status: { hard, used: { pods: '0' } } },
    });
    return namespace;
  }

  it.each(fitSeeds(2))('equals what kube-scheduler binds and evicts, on seed %i', async (seed) => {
    const dice = new Dice(seed);
    const cluster = priorityCluster(dice, `seed-${seed}-node`);
    await restore({ ...cluster, running: [], nominated: [] });
    await request('DELETE', '/api/v1/nodes');
    await Promise.all(cluster.nodes.map((node) => request('POST', '/api/v1/nodes', node)));
    await restore(cluster);
    const templates: Template[] = [];
    for (let index = 0; index < WORKLOADS_PER_SEED; index++) {
      // No controller gives quota back here, so a workload under quota has a namespace to itself.
      const namespace = await dice.maybe(20, () => underQuota(dice, `seed-${seed}-quota-${index}`));
      templates.push(preemptingTemplate(dice, namespace));
    }
    const fit = await rig.observe();

    for (const workload of templates) {
      const [plain, answer] = await Promise.all([
        fit({ workload }),
        fit({ workload, include: ['preemption'] }),
      ]);
      await restore(cluster);
      const real = await bindAll(workload, cluster);
      const story = JSON.stringify({ workload, answer, real });
      const { replicas, victims } = answer.withPreemption!;
      const isFlagged = answer.notEvaluated.length > 0;
      tallies['without preemption'].add(
        plain.replicas!,
        real.beforePreempting,
        plain.orderDependent ?? false,
      );
      tallies['with preemption'].add(replicas!, real.bound, isFlagged);
      tallies.victims.add(victims.length, real.victims.length, isFlagged);

      if (!plain.orderDependent)
        expect.soft(plain, story).toMatchObject({ replicas: real.beforePreempting, notEvaluated: [] });
      if (isFlagged) {
        expect.soft(replicas! > 0, story).toBe(real.bound > 0);
        continue;
      }
      expect.soft({ replicas, victims }, story).toEqual({ replicas: real.bound, victims: real.victims });
      const isHinted = plain.reasons.some((reason) => reason.startsWith('preempting'));
      expect.soft(isHinted, story).toBe(real.bound > real.beforePreempting);
    }
  });

  it('refuses the priorities and policies that kube-apiserver refuses', async () => {
    const fit = await rig.observe();
    const containers = [{ name: 'app', image: 'example.com/app:1' }];
    for (const priorityClassName of [undefined, 'absent', 'polite-25', 'system-cluster-critical']) {
      for (const written of [
        {},
        { priority: 0 },
        { priority: 25 },
        { priority: 2_000_000_000 },
        { preemptionPolicy: 'Never' },
        { preemptionPolicy: 'PreemptLowerPriority' },
      ]) {
        const workload = { metadata: { name: 'tried' }, spec: { containers, priorityClassName, ...written } };
        const isRefused = await request('POST', `${podsOf('default')}?dryRun=All`, workload).then(
          () => false,
          (error: Error) => error.message.includes(': 403 ') || Promise.reject(error),
        );
        const { reasons } = await fit({ workload });
        const saysRefused = reasons.some((reason) => reason.includes('PriorityClass'));
        expect.soft(saysRefused, JSON.stringify({ workload, reasons })).toBe(isRefused);
      }
    }
  });
});

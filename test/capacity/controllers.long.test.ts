// Scale-up and simulations, fed by the real agent, against kube-scheduler and the DaemonSet and ReplicaSet controllers.
import { dump } from 'js-yaml';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import type { ClusterFit } from '#contracts/fit.js';
import type { Node } from '#domain/kubernetes/objects.js';
import { Dice } from '../builders/dice.js';
import { HOST, randomPodTemplate, randomZonedNodes, ZONE } from '../builders/zoned-cluster.js';
import { countBound } from '../fit/member-cluster.js';
import { fitSeeds, type SchedulerRig, startSchedulerRig, Tally } from '../fit/scheduler-rig.js';
import { lacks } from '../support/programs.js';
import { until } from '../support/service.js';
import { NODE_POOL_CRD, NODE_POOLS, STATUS_CONFIG_MAP } from './autoscalers.js';

const [PODS, APPS] = ['/api/v1/namespaces/default/pods', '/apis/apps/v1/namespaces/default'];
const STARTING = { key: 'starting', effect: 'NoSchedule' };

interface LivePod {
  metadata: { name: string; deletionTimestamp?: string; ownerReferences?: { kind: string; name: string }[] };
  spec: { nodeName?: string };
  status: { conditions?: object[]; nominatedNodeName?: string };
}

const programs = ['etcd', 'kube-apiserver', 'kube-scheduler', 'kube-controller-manager'] as const;

describe.skipIf(lacks('the capacity test', ...programs))('on a real control plane', () => {
  let rig: SchedulerRig;
  const tallies = { 'scale-up': new Tally(), 'zone loss': new Tally() };
  const request: SchedulerRig['plane']['request'] = (...args) => rig.plane.request(...args);
  const listPods = async () => (await request<{ items: LivePod[] }>('GET', PODS)).items;
  const remove = (pods: LivePod[]) =>
    Promise.all(
      pods.map(({ metadata }) =>
        request('DELETE', `${PODS}/${metadata.name}?gracePeriodSeconds=0`).catch(() => undefined),
      ),
    );
  const ownedBy = (kind: string) => (pod: LivePod) => pod.metadata.ownerReferences?.[0]?.kind === kind;

  beforeAll(async () => {
    rig = await startSchedulerRig({ controllers: ['daemonset', 'replicaset'] });
    await request('POST', '/apis/apiextensions.k8s.io/v1/customresourcedefinitions', NODE_POOL_CRD);
    await request('POST', '/apis/scheduling.k8s.io/v1/priorityclasses', {
      metadata: { name: 'high' },
      value: 100,
    });
    for (const [name, cpu, nodeSelector] of [
      ['logs', '300m', undefined],
      ['drivers', '1', { pool: 'big' }],
    ] as const) {
      const containers = [{ name, image: name, resources: { requests: { cpu, memory: '200Mi' } } }];
      const spec = {
        containers,
        nodeSelector,
        tolerations: [{ operator: 'Exists' }],
        priorityClassName: 'system-node-critical',
      };
      await request('POST', `${APPS}/daemonsets`, {
        metadata: { name },
        spec: { selector: { matchLabels: { name } }, template: { metadata: { labels: { name } }, spec } },
      });
    }
    await until('NodePools to be served', () => request('GET', NODE_POOLS));
  });

  afterAll(async () => {
    await rig?.close();
    for (const [theme, tally] of Object.entries(tallies)) tally.print(theme);
  });

  /** A node takes other pods only once its DaemonSets' are on it, as under a startup taint. */
  async function addNodes(nodes: Node[]) {
    for (const each of nodes)
      await request('POST', '/api/v1/nodes', {
        ...each,
        spec: { taints: [...(each.spec?.taints ?? []), STARTING] },
      });
    await until('the DaemonSet pods', async () => {
      const daemons = (await listPods()).filter(ownedBy('DaemonSet'));
      return nodes.every(
        ({ metadata: { name, labels } }) =>
          daemons.filter(({ spec }) => spec.nodeName === name).length === (labels!.pool === 'big' ? 2 : 1),
      );
    });
    for (const { metadata, spec } of nodes)
      await request('PATCH', `/api/v1/nodes/${metadata.name}`, { spec: { taints: spec?.taints ?? [] } });
  }

  const removeNodes = (nodes: Node[]) =>
    Promise.all(nodes.map(({ metadata }) => request('DELETE', `/api/v1/nodes/${metadata.name}`)));

  /** Gives how many replicas are pending once no more can be bound. It stands in for the pod garbage collector too. */
  async function settle(replicas: number, nodes: Node[]) {
    const names = new Set(nodes.map(({ metadata }) => metadata.name));
    for (let before = -1; ;) {
      let patience = Date.now() + 2000;
      const pending = await until(
        'every replica to be tried',
        async () => {
          const pods = await listPods();
          const orphans = pods.filter(({ spec }) => spec.nodeName && !names.has(spec.nodeName));
          await remove(orphans);
          const made = pods.filter(ownedBy('ReplicaSet'));
          const areTried = made.every(({ spec, status }) => spec.nodeName ?? status.conditions);
          const isQuiet = made.every(
            ({ metadata, spec, status }) =>
              !metadata.deletionTimestamp && (spec.nodeName ?? !status.nominatedNodeName),
          );
          const unbound = made.filter(({ spec }) => !spec.nodeName);
          if (orphans.length === 0 && made.length === replicas && areTried && isQuiet) return unbound;
          // kube-scheduler 1.34 can miss that a victim has gone, and then waits five minutes.
          if (Date.now() > patience) {
            await remove(unbound);
            patience = Date.now() + 2000;
          }
          throw new Error(
            `of ${replicas}: ${JSON.stringify(made.map(({ spec, status }) => [spec.nodeName, status]))}`,
          );
        },
        20_000,
      );
      if (pending.length === 0 || pending.length === before) return pending.length;
      // Their replacements are tried at once, where these would wait out a backoff.
      await remove(pending);
      before = pending.length;
    }
  }

  async function addZonalVolume(name: string, zone: string) {
    const disk = { accessModes: ['ReadWriteMany'], storageClassName: '' };
    const nodeSelectorTerms = [{ matchExpressions: [{ key: ZONE, operator: 'In', values: [zone] }] }];
    await request('POST', '/api/v1/persistentvolumes', {
      metadata: { name },
      spec: {
        ...disk,
        capacity: { storage: '1Gi' },
        local: { path: '/data' },
        nodeAffinity: { required: { nodeSelectorTerms } },
      },
    });
    const claims = '/api/v1/namespaces/default/persistentvolumeclaims';
    await request('POST', claims, {
      metadata: { name, annotations: { 'pv.kubernetes.io/bind-completed': 'yes' } },
      spec: { ...disk, volumeName: name, resources: { requests: { storage: '1Gi' } } },
    });
    await request('PATCH', `${claims}/${name}/status`, { status: { phase: 'Bound' } });
    return [{ name: 'data', persistentVolumeClaim: { claimName: name } }];
  }

  /** Gives the number of replicas. */
  async function addReplicaSets(dice: Dice, seed: number) {
    let all = 0;
    for (const app of dice.list(2, 5, (index) => `app-${seed}-${index}`)) {
      const { metadata, spec } = randomPodTemplate(dice, app, `app-${seed}-0`);
      const volumes = await dice.maybe(15, () => addZonalVolume(app, dice.pick('a', 'b')));
      const priorityClassName = dice.maybe(15, () => 'high');
      const template = {
        metadata,
        spec: { ...spec, volumes, priorityClassName, terminationGracePeriodSeconds: 0 },
      };
      const replicas = dice.between(1, 5);
      await request('POST', `${APPS}/replicasets`, {
        metadata: { name: app },
        spec: { replicas, selector: { matchLabels: metadata.labels }, template },
      });
      all += replicas;
    }
    return all;
  }

  /** Tells of the same limits through one of the three sources. Gives what is left to declare. */
  async function publishPools(seed: number, pools: { name: string; size: number; maxNodes: number }[]) {
    await request('DELETE', NODE_POOLS);
    const nodeGroups = pools.map(({ name, size, maxNodes }) => ({
      name,
      health: { maxSize: maxNodes, cloudProviderTarget: size, nodeCounts: { registered: { total: size } } },
    }));
    const status = dump({ autoscalerStatus: 'Running', nodeGroups: seed % 3 === 1 ? nodeGroups : [] });
    await rig.plane.apply({ ...STATUS_CONFIG_MAP, data: { status } });
    for (const { name, maxNodes } of seed % 3 === 2 ? pools : []) {
      const spec = { limits: { cpu: maxNodes * (name === 'big' ? 8 : 4) } };
      await request('POST', NODE_POOLS, {
        apiVersion: 'karpenter.sh/v1',
        kind: 'NodePool',
        metadata: { name },
        spec,
      });
    }
    return seed % 3 === 0
      ? pools.map(({ name, maxNodes }) => ({ name, maxNodes, nodeSelector: { pool: name } }))
      : [];
  }

  function nodesNamedIn({ withScaleUp }: ClusterFit, nodes: Node[], suffix: string) {
    const siblings = withScaleUp!.pools.flatMap(({ name, nodes: count, like }) =>
      (
        like ?? [
          { node: nodes.find(({ metadata }) => metadata.labels!.pool === name)!.metadata.name, nodes: count },
        ]
      ).flatMap((each) => Array<string>(each.nodes).fill(each.node)),
    );
    return siblings.map((sibling, index): Node => {
      const [original, name] = [
        nodes.find(({ metadata }) => metadata.name === sibling)!,
        `new-${index}-${suffix}`,
      ];
      return { ...original, metadata: { name, labels: { ...original.metadata.labels, [HOST]: name } } };
    });
  }

  it.each(fitSeeds(3))(
    'binds what scale-up promises, and strands what a simulation says, on seed %i',
    async (seed) => {
      const dice = new Dice(seed);
      await request('DELETE', `${APPS}/replicasets`);
      await request('DELETE', '/api/v1/nodes');
      await until('an empty cluster', async () => (await remove(await listPods())).length === 0);
      const nodes = randomZonedNodes(dice, `s${seed}`);
      await addNodes(nodes);
      const replicas = await addReplicaSets(dice, seed);
      const pendingBefore = await settle(replicas, nodes);
      const pools = ['small', 'big'].map((name) => {
        const { length: size } = nodes.filter(({ metadata }) => metadata.labels!.pool === name);
        return { name, size, maxNodes: size + dice.between(0, 3) };
      });
      const nodePools = await publishPools(seed, pools);
      const fit = await rig.observe();
      const cluster = rig.lastObserved();
      await rig.hub.admin.putCluster(cluster, { nodePools });

      const { items: waiting } = await rig.hub.admin.listPending(cluster);
      expect(waiting.reduce((sum, { pods }) => sum + pods, 0)).toBe(pendingBefore);
      for (const { reasons } of waiting)
        expect(reasons.join()).toMatch(/Insufficient|node\(s\)|Too many pods/);

      const zone = dice.pick('a', 'b');
      const simulation = await rig.hub.admin.simulate({
        clusters: [cluster],
        lose: { nodeSelector: `${ZONE}=${zone}` },
      });
      const scenario = simulation.clusters[0]!.scenarios![0]!;
      const asked = randomPodTemplate(dice, 'asked', `app-${seed}-0`);
      const workload = { ...asked, metadata: { ...asked.metadata, namespace: 'default' } };
      const answer = await fit({ workload, include: ['scaleUp'] });
      const added = nodesNamedIn(answer, nodes, `s${seed}`);
      await addNodes(added);
      await settle(replicas, [...nodes, ...added]);
      const { bound } = await countBound(rig.plane, workload);
      const isFlagged = answer.notEvaluated.some((note) => /order of binding|pending pod/.test(note));
      tallies['scale-up'].add(answer.withScaleUp!.replicas!, bound, isFlagged);
      if (!isFlagged)
        expect.soft(answer.withScaleUp!.replicas, JSON.stringify({ workload, answer })).toBe(bound);

      await removeNodes(added);
      expect(await settle(replicas, nodes)).toBe(pendingBefore);
      const lost = nodes.filter(({ metadata }) => metadata.labels![ZONE] === zone);
      await removeNodes(lost);
      const pending =
        (await settle(
          replicas,
          nodes.filter((each) => !lost.includes(each)),
        )) - pendingBefore;
      const stranded = scenario.displaced - scenario.rebound;
      tallies['zone loss'].add(stranded, pending, scenario.orderDependent ?? false);
      if (!scenario.orderDependent) expect.soft(stranded, JSON.stringify(scenario)).toBe(pending);
    },
  );

  it("reads the one ConfigMap with the agent's own permissions, and may read no other", async () => {
    await rig.plane.applyFile('deploy/agent-rbac.yaml');
    const isAllowed = async (verb: string, name?: string) => {
      const resourceAttributes = { namespace: 'kube-system', resource: 'configmaps', verb, name };
      const spec = { user: 'system:serviceaccount:fleetgauge:fleetgauge-agent', resourceAttributes };
      const path = '/apis/authorization.k8s.io/v1/subjectaccessreviews';
      return (await request<{ status: { allowed: boolean } }>('POST', path, { spec })).status.allowed;
    };
    await until('the role', () => isAllowed('list', STATUS_CONFIG_MAP.metadata.name));
    expect([
      await isAllowed('list'),
      await isAllowed('list', 'kubeadm-config'),
      await isAllowed('get', 'other'),
    ]).toEqual([false, false, false]);

    await publishPools(1, [{ name: 'spare', size: 0, maxNodes: 7 }]);
    const gate = {
      schedulingGates: [{ name: 'example.com/quota' }],
      containers: [{ name: 'a', image: 'a' }],
    };
    await request('POST', PODS, { metadata: { name: 'gated' }, spec: gate });
    await rig.observe(await rig.plane.serviceAccountKubeconfig('fleetgauge', 'fleetgauge-agent'));
    const { items, warnings } = await rig.hub.admin.listNodePools(rig.lastObserved());
    expect([items.map(({ name, maxNodes }) => [name, maxNodes]), warnings]).toEqual([
      [['spare', 7]],
      undefined,
    ]);
    expect((await rig.hub.admin.listPending(rig.lastObserved())).gated).toMatchObject([
      { pods: 1, reasons: ['scheduling gate example.com/quota'] },
    ]);
  });
});

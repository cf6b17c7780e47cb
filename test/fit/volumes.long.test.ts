// Fit's volume rules against a real kube-scheduler and kube-controller-manager. The test is the disk provisioner.
import { setTimeout as sleep } from 'node:timers/promises';
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from 'vitest';
import { driverOfProvisioner, SELECTED_NODE_ANNOTATION } from '#domain/kubernetes/storage-names.js';
import type { PersistentVolume, PersistentVolumeClaim } from '#domain/kubernetes/storage-objects.js';
import { descriptorOf } from '#domain/snapshot/sections.js';
import { KubeApi } from '#kube/kube-api.js';
import { list } from '#kube/list-and-watch.js';
import { resourceOf } from '#kube/resources.js';
import { Dice } from '../builders/dice.js';
import {
  attachment,
  claim,
  claimSpec,
  csiNode,
  IN_TREE_DISKS,
  near,
  ofDriver,
  volume,
  ZONE,
} from '../builders/storage.js';
import type { Manifest } from '../support/control-plane.js';
import { lacks } from '../support/programs.js';
import { until } from '../support/service.js';
import { randomScenario, type Scenario, SHARED_OBJECTS } from './random-volumes.js';
import { fitSeeds, type SchedulerRig, startSchedulerRig, Tally } from './scheduler-rig.js';

const WORKLOADS_PER_SEED = 35;
const POLL_MS = 250;
/** The scheduler gives these reasons while a controller, or its own cache, is still catching up. */
const PASSING = /waiting for ephemeral|unbound immediate|not found/;

interface Replica {
  spec: { nodeName?: string };
  status: { conditions?: { reason?: string; message?: string }[] };
}

const programs = ['etcd', 'kube-apiserver', 'kube-scheduler', 'kube-controller-manager'] as const;

describe.skipIf(lacks('the differential volume test', ...programs))('fit with volumes', () => {
  let rig: SchedulerRig;
  let provisioner: Promise<void>;
  let isDone = false;
  const tally = new Tally();

  beforeAll(async () => {
    rig = await startSchedulerRig({ controllers: ['persistentvolume-binder', 'ephemeral-volume'] });
    for (const object of SHARED_OBJECTS) await create(object);
    provisioner = provision();
  });

  afterAll(async () => {
    isDone = true;
    await provisioner?.finally(() => rig.close());
    tally.print('volumes');
  });

  async function create(object: object) {
    const { apiVersion, kind, metadata, status } = object as Manifest & { status?: object };
    const plural = kind.toLowerCase().replace(/s$/, 'se').replace(/y$/, 'ie') + 's';
    const scope = metadata.namespace ? `/namespaces/${metadata.namespace}` : '';
    const path = `/${apiVersion === 'v1' ? 'api' : 'apis'}/${apiVersion}${scope}/${plural}`;
    await rig.plane.request('POST', path, object);
    if (kind === 'ResourceQuota')
      await rig.plane.request('PATCH', `${path}/${metadata.name}/status`, { status });
  }

  const listOf = async <Item>(plural: string) =>
    (await rig.plane.request<{ items: Item[] }>('GET', `/api/v1/${plural}`)).items;

  const settled = () =>
    until('the controllers to settle', async () => {
      const volumes = await listOf<PersistentVolume>('persistentvolumes');
      return volumes.every(({ status }) => status?.phase !== 'Pending');
    });

  /** Makes a volume in the zone of the node that the scheduler has selected for a claim. */
  async function provision() {
    const served = new Set<string>();
    for (; !isDone; await sleep(POLL_MS)) {
      for (const { metadata, spec } of await listOf<PersistentVolumeClaim & { metadata: { uid: string } }>(
        'persistentvolumeclaims',
      )) {
        const { name, namespace, uid, annotations = {} } = metadata;
        const nodeName = annotations[SELECTED_NODE_ANNOTATION];
        const asked = annotations['volume.kubernetes.io/storage-provisioner'];
        if (!nodeName || !asked || served.has(uid)) continue;
        served.add(uid);
        const node = await rig.plane.request<{ metadata: { labels: Record<string, string> } }>(
          'GET',
          `/api/v1/nodes/${nodeName}`,
        );
        const { accessModes, storageClassName, resources } = spec!;
        const place = {
          ...near(ZONE, node.metadata.labels[ZONE]!),
          ...ofDriver(uid, driverOfProvisioner(asked)),
        };
        const claimRef = { namespace, name, uid };
        await create(
          volume(`pvc-${uid}`, resources!.requests!.storage!, {
            accessModes,
            storageClassName,
            claimRef,
            ...place,
          }),
        );
      }
    }
  }

  /** Creates replicas one at a time, as a StatefulSet's controller would, until one is refused or finds no node. */
  async function countBound({ id, beside, workload }: Scenario, expected: number) {
    const { template, volumeClaimTemplates } = workload.spec;
    for (const object of beside) await create(object);
    for (let bound = 0; ; bound++) {
      const name = `web-${bound}`;
      const volumes = volumeClaimTemplates.map(({ metadata }) => ({
        name: metadata.name,
        persistentVolumeClaim: { claimName: `${metadata.name}-${name}` },
      }));
      const spec = {
        ...template.spec,
        volumes: [...(template.spec as { volumes?: object[] }).volumes!, ...volumes],
      };
      try {
        for (const each of volumeClaimTemplates)
          await create(claim(id, `${each.metadata.name}-${name}`, each.spec));
      } catch (error) {
        if (!String(error).includes('exceeded quota')) throw error;
        return { bound, stop: String(error) };
      }
      await create({
        apiVersion: 'v1',
        kind: 'Pod',
        metadata: { ...template.metadata, name, namespace: id },
        spec,
      });
      const path = `/api/v1/namespaces/${id}/pods/${name}`;
      const stop = await obstacleTo(path, bound < expected);
      if (!stop) continue;
      await rig.plane.request('DELETE', path);
      return { bound, stop };
    }
  }

  /** Undefined once the pod is bound. A verdict that may yet change has to last for a while. */
  async function obstacleTo(path: string, isExpectedToBind: boolean) {
    for (let [polls, refusals] = [0, 0]; polls < 400; polls++, await sleep(POLL_MS)) {
      const { spec, status } = await rig.plane.request<Replica>('GET', path);
      if (spec.nodeName) return undefined;
      const { reason, message = '' } = status.conditions?.[0] ?? {};
      const patience = isExpectedToBind ? 100 : PASSING.test(message) ? 20 : 0;
      if (reason === 'Unschedulable' && refusals++ >= patience) return message;
    }
    throw new Error(`the scheduler did not decide on ${path}`);
  }

  it('reads the same from protobuf as from JSON', async () => {
    const rare = { volumeMode: 'Block', volumeAttributesClassName: 'gold' };
    const selector = { matchLabels: { a: 'b' } };
    const claimRef = { namespace: 'default', name: 'absent' };
    const objects = [
      ...[ofDriver('a'), ...IN_TREE_DISKS].map((source, index) =>
        volume(`wire-${index}`, '1Gi', { ...source, ...near(ZONE, 'a'), claimRef, ...(index === 0 && rare) }),
      ),
      claim('default', 'wire', claimSpec('absent', '1Gi', { ...rare, selector, volumeName: 'absent' })),
      csiNode('wire', 0),
      attachment('wire-0', 'wire'),
    ];
    for (const object of objects) await create(object);
    await settled();
    const api = new KubeApi({ kubeconfig: rig.plane.kubeconfig });
    onTestFinished(() => api.close());
    for (const section of [
      'persistentVolumes',
      'persistentVolumeClaims',
      'csiNodes',
      'volumeAttachments',
    ] as const) {
      const resource = resourceOf(section);
      const [fromProtobuf, fromJson]: [object[], object[]] = [[], []];
      const { trim } = descriptorOf(section);
      await list(api, resource, (item) => fromProtobuf.push(trim(item)));
      await list(api, { ...resource, protobuf: undefined }, (item) => fromJson.push(trim(item as never)));
      expect([resource.protobuf, fromJson[0]]).not.toContain(undefined);
      expect(fromProtobuf).toEqual(fromJson);
    }
  });

  it.each(fitSeeds(1))('equals what kube-scheduler binds, on seed %i', async (seed) => {
    const dice = new Dice(seed);
    const scenarios = Array.from({ length: WORKLOADS_PER_SEED }, (_unused, index) =>
      randomScenario(dice, `s${seed}w${index}`),
    );
    await Promise.all(
      scenarios.map(async ({ id, objects }) => {
        await create({ apiVersion: 'v1', kind: 'Namespace', metadata: { name: id } });
        for (const object of objects) await create(object);
      }),
    );
    await settled();
    const fit = await rig.observe();

    await Promise.all(
      scenarios.map(async (scenario) => {
        const answer = await fit({ workload: [scenario.workload, ...scenario.beside] });
        const { bound, stop } = await countBound(scenario, answer.orderDependent ? 1 : answer.replicas!);
        const story = JSON.stringify({ id: scenario.id, theme: scenario.theme, answer, stop });
        tally.add(answer.replicas!, bound, answer.orderDependent ?? false);
        // This provisioner never runs out.
        const notEvaluated = answer.notEvaluated.filter((note) => !note.includes('perhaps not for all'));
        if (answer.orderDependent) expect.soft(answer.replicas! > 0, story).toBe(bound > 0);
        else expect.soft([answer.replicas, ...notEvaluated], story).toEqual([bound]);
      }),
    );
  });
});

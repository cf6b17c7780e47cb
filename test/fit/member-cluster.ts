import type { Pod } from '#domain/kubernetes/objects.js';
import { Dice } from '../builders/dice.js';
import type { ControlPlane } from '../support/control-plane.js';
import { until } from '../support/service.js';
import {
  randomNamespaceRules,
  randomNode,
  randomRunningPod,
  randomTemplate,
  SHARED_NAMESPACES,
} from './random-cluster.js';

type Template = ReturnType<typeof randomTemplate>;

const podsOf = (namespace: string) => `/api/v1/namespaces/${namespace}/pods`;

const addNamespace = (plane: ControlPlane, name: string) =>
  plane.apply({ apiVersion: 'v1', kind: 'Namespace', metadata: { name } });

/** Replaces the control plane's nodes and pods with those of the seed, and gives the seed's workloads. */
export async function loadSeed(plane: ControlPlane, seed: number, workloadCount: number) {
  const dice = new Dice(seed);
  for (const namespace of SHARED_NAMESPACES) {
    await addNamespace(plane, namespace);
    await plane.request('DELETE', `${podsOf(namespace)}?gracePeriodSeconds=0`);
  }
  await plane.request('DELETE', '/api/v1/nodes');

  const nodeNames = dice.list(5, 12, (index) => `seed-${seed}-node-${index}`);
  for (const name of nodeNames) await plane.request('POST', '/api/v1/nodes', randomNode(dice, name));
  const pods = dice.list(5, 25, (index) =>
    randomRunningPod(dice, `running-${index}`, dice.pick(...nodeNames)),
  );
  for (const { fate, ...pod } of pods) {
    const path = podsOf(pod.metadata.namespace);
    await plane.request('POST', path, pod);
    if (fate === 'terminating') await plane.request('DELETE', `${path}/${pod.metadata.name}`);
    else if (fate)
      await plane.request('PATCH', `${path}/${pod.metadata.name}/status`, { status: { phase: fate } });
  }

  const templates: Template[] = [];
  for (let index = 0; index < workloadCount; index++) {
    // No controller gives quota back here, so a workload under quota has a namespace to itself.
    const rules = dice.maybe(20, () => randomNamespaceRules(dice));
    const namespace = rules ? `seed-${seed}-quota-${index}` : dice.pick(...SHARED_NAMESPACES);
    templates.push(randomTemplate(dice, namespace, nodeNames));
    if (rules) await addNamespaceRules(plane, namespace, rules);
  }
  return { templates, nodeNames };
}

export async function addNamespaceRules(
  plane: ControlPlane,
  namespace: string,
  { limitRange, quota }: { limitRange: object; quota: { spec: object; status: object } },
) {
  await addNamespace(plane, namespace);
  const [path, metadata] = [`/api/v1/namespaces/${namespace}`, { name: 'rules' }];
  await plane.request('POST', `${path}/limitranges`, { metadata, ...limitRange });
  await plane.request('POST', `${path}/resourcequotas`, { metadata, spec: quota.spec });
  await plane.request('PATCH', `${path}/resourcequotas/rules/status`, { status: quota.status });
}

/**
 * Creates replicas until the API server refuses one or the scheduler finds no node for one, counts those that
 * were bound, and removes them all. The replicas are identical, so after one has failed no later one can bind.
 */
export async function countBound(
  plane: ControlPlane,
  { metadata, spec }: Pick<Template, 'metadata'> & { spec: object },
) {
  const path = podsOf(metadata.namespace);
  const replicas = `${path}?labelSelector=replica`;
  const pod = {
    metadata: { generateName: 'replica-', labels: { ...metadata.labels, replica: 'true' } },
    spec,
  };
  let [bound, stop] = [0, ''];
  for (let batch = 2; !stop; batch = Math.min(2 * batch, 16)) {
    for (let made = 0; made < batch && !stop; made++) {
      await plane.request('POST', path, pod).catch((error: Error) => {
        if (!/: (403|422) /.test(error.message)) throw error;
        stop = error.message;
      });
    }
    const settled = await until('the scheduler to decide', async () => {
      const { items } = await plane.request<{ items: Pod[] }>('GET', replicas);
      const isDecided = ({ spec, status }: Pod) => spec?.nodeName ?? status?.conditions?.[0]?.reason;
      return items.every(isDecided) ? items : undefined;
    });
    bound = settled.filter((each) => each.spec?.nodeName).length;
    const waiting = settled.find((each) => !each.spec?.nodeName);
    if (waiting) stop = JSON.stringify(waiting.status?.conditions);
  }
  // Waiting replicas go first, or they would take the room that the bound ones leave.
  await plane.request('DELETE', `${replicas}&fieldSelector=spec.nodeName%3D&gracePeriodSeconds=0`);
  await plane.request('DELETE', `${replicas}&gracePeriodSeconds=0`);
  return { bound, stop };
}

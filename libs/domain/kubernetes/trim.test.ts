import { expect, it } from 'vitest';
import { groupPods } from '../snapshot/identical-pods.js';
import type { Pod, PodSpec } from './objects.js';
import { trimPod } from './trim.js';

const replica = (index: number, nodeName: string) => ({
  metadata: {
    name: `db-${index}`,
    namespace: 'shop',
    annotations: { note: 'private' },
    labels: { app: 'db', 'statefulset.kubernetes.io/pod-name': `db-${index}` },
  },
  spec: {
    nodeName,
    containers: [
      {
        name: 'db',
        image: 'private',
        args: ['private'],
        env: [{ value: 'private' }],
        resources: { requests: { cpu: '1' } },
      },
    ],
  },
  status: { phase: 'Running', containerStatuses: [{ name: 'db', resources: { requests: { cpu: '1' } } }] },
});

it('folds replicas into one group that holds only scheduling fields', () => {
  expect(groupPods([replica(0, 'a'), replica(1, 'b'), replica(2, 'a')])).toEqual([
    {
      metadata: { namespace: 'shop', labels: { app: 'db' } },
      spec: { containers: [{ resources: { requests: { cpu: '1' } } }] },
      counts: [
        ['a', 2],
        ['b', 1],
      ],
    },
  ]);
});

it('bounds a request that an API server takes and the hub would refuse', () => {
  const [group] = groupPods([{ spec: { containers: [{ resources: { requests: { cpu: '10e99' } } }] } }]);
  expect(group?.spec?.containers?.[0]?.resources?.requests).toEqual({ cpu: '1e64' });
});

const containers = [{ resources: { requests: { cpu: '1' } } }];
const ownedBy = (kind: string, name: string) => ({ ownerReferences: [{ kind, name, controller: true }] });
const pinnedTo = (nodeName: string): PodSpec => ({
  nodeName,
  containers,
  affinity: {
    nodeAffinity: {
      requiredDuringSchedulingIgnoredDuringExecution: {
        nodeSelectorTerms: [{ matchFields: [{ key: 'metadata.name', operator: 'In', values: [nodeName] }] }],
      },
    },
  },
});

it.each<[string, number, (nodeName: string) => Pod]>([
  ["a DaemonSet's pods", 1, (name) => ({ metadata: ownedBy('DaemonSet', 'logs'), spec: pinnedTo(name) })],
  ['mirror pods', 1, (nodeName) => ({ metadata: ownedBy('Node', nodeName), spec: { nodeName, containers } })],
  ['pods that pods own', 1, (name) => ({ metadata: ownedBy('Pod', `driver-${name}`), spec: { containers } })],
  ['pods that their author pinned', 2, (name) => ({ metadata: ownedBy('Job', 'x'), spec: pinnedTo(name) })],
])('makes of %s on two nodes %i group(s)', (_title, count, podOn) => {
  expect(groupPods(['a', 'b'].map(podOn))).toHaveLength(count);
});

it('keeps the controller, the priority and the hard constraints, in one spelling', () => {
  const notReady = { key: 'node.kubernetes.io/not-ready', operator: 'Exists', effect: 'NoExecute' };
  const hard = { topologyKey: 'zone', maxSkew: 1, whenUnsatisfiable: 'DoNotSchedule', labelSelector: {} };
  const trimmed = trimPod({
    metadata: {
      ownerReferences: [{ kind: 'Secret', name: 'x' }, ...ownedBy('Job', 'train').ownerReferences],
    },
    spec: {
      topologySpreadConstraints: [{ ...hard, whenUnsatisfiable: 'ScheduleAnyway' }, hard],
      tolerations: [notReady, { value: 'a100', operator: 'Equal', key: 'gpu' }],
      affinity: {
        podAffinity: { preferredDuringSchedulingIgnoredDuringExecution: [{ podAffinityTerm: hard }] },
      },
      nodeSelector: { b: '', a: 'x' },
      priority: 0,
    },
  });
  const expected = {
    metadata: ownedBy('Job', 'train'),
    spec: {
      priority: 0,
      nodeSelector: { a: 'x', b: '' },
      tolerations: [{ key: 'gpu', value: 'a100' }, notReady],
      topologySpreadConstraints: [hard],
    },
  };
  expect(JSON.stringify(trimmed)).toBe(JSON.stringify(expected));
  expect(JSON.stringify(trimPod(trimmed))).toBe(JSON.stringify(expected));
  expect(trimPod({ spec: { tolerations: [notReady] } })).toEqual({ spec: {} });
});

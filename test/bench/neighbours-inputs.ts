// The worst inputs that we know of within the limits.
import type { HyperNodeMember, PodSpec } from '#domain/kubernetes/objects.js';
import { node, pod } from '../builders/objects.js';

export const times = <T>(length: number, make: (index: number) => T) =>
  Array.from({ length }, (_, index) => make(index));
const recordOf = <T>(length: number, make: (index: number) => [string, T]) =>
  Object.fromEntries(times(length, make));

const HOSTNAME = 'kubernetes.io/hostname';
const longKey = (index: number | string) => `${'a'.repeat(253)}/${`${index}`.padStart(63, 'k')}`;
const LONG_VALUE = 'v'.repeat(63);
const NO_PODS = { items: [] };

const nodeName = (index: number) => `pool-${index % 7}-rack-${index % 3000}-node-${index}.internal`;
const nodesOf = (length: number) =>
  times(length, (index) =>
    node(nodeName(index), { cpu: '64', memory: '256Gi' }, { labels: { zone: `zone-${index % 3}` } }),
  );

const avoidingAllBut = (job: string): PodSpec => ({
  affinity: {
    podAntiAffinity: {
      requiredDuringSchedulingIgnoredDuringExecution: [
        {
          topologyKey: HOSTNAME,
          labelSelector: {
            matchExpressions: [
              { key: 'avoided', operator: 'Exists' },
              { key: 'app', operator: 'NotIn', values: [job] },
            ],
          },
        },
      ],
    },
  },
});

/** No two pods share labels, requests or anti-affinity. Annotations, which the hub reads and drops, bring it to `bytes`. */
export function unlikePods(nodes: number, pods: number, bytes: number) {
  const padding = { annotations: { note: 'x'.repeat(Math.max(0, bytes / pods - 620)) } };
  const items = times(pods, (index) =>
    pod(
      nodeName(index % nodes),
      { cpu: `${10 + (index % 500)}m`, memory: `${64 + (index % 997)}Mi` },
      {
        metadata: {
          namespace: 'default',
          labels: { app: `app-${index}`, job: `job-${index % 5000}` },
          ...padding,
        },
        spec: avoidingAllBut(`app-${index}`),
      },
    ),
  );
  return { nodes: { items: nodesOf(nodes) }, pods: { items } };
}

export function tinyPods(count: number) {
  return `{"nodes":{"items":[]},"pods":{"items":[${'{"spec":{}},'.repeat(count - 1)}{"spec":{}}]}}`;
}

export function distinctResources(nodes: number, each: number, nameOf = (id: string) => `x.io/${id}`) {
  const items = times(nodes, (at) => ({
    metadata: { name: `n${at}` },
    status: { allocatable: recordOf(each, (index) => [nameOf(`${at}-${index}`), '1']) },
  }));
  return { nodes: { items }, pods: NO_PODS };
}

export const longResources = (cluster: number) =>
  distinctResources(1, 256, (id) => longKey(`${cluster}-${id}`));

export const longHistoryFigures = {
  resources: recordOf(256, (index) => [longKey(index), times(6, () => '1')]),
};

const like = (pattern: string) => ({ type: 'Node', selector: { regexMatch: { pattern } } });
const hyperNode = (name: string, members: HyperNodeMember[]) => ({
  metadata: { name },
  spec: { tier: 1, members },
});

/** One HyperNode for each rack, and `all`, which holds them all. */
export function racks(nodes: number, count: number) {
  const items = times(count, (rack) =>
    hyperNode(`rack-${rack}`, [like(`^pool-[0-9]+-rack-${rack}-node-.*`)]),
  );
  const all = items.map(({ metadata: { name } }) => ({
    type: 'HyperNode',
    selector: { exactMatch: { name } },
  }));
  return {
    nodes: { items: nodesOf(nodes) },
    pods: NO_PODS,
    hyperNodes: { items: [hyperNode('all', all), ...items] },
  };
}

/** Patterns whose automaton has too many states to cache, on the longest names. */
export function slowPatterns() {
  const name = (index: number) => (7n ** BigInt(200 + index)).toString(2).slice(0, 253);
  const members = times(8, (index) => like(`1[01]{${200 + index}}[xz]`));
  return {
    nodes: { items: times(100, (index) => node(name(index))) },
    pods: NO_PODS,
    hyperNodes: { items: [hyperNode('slow', members)] },
  };
}

export const largestNodeGroup = {
  tier: 1,
  members: [
    ...times(64, (index) => like(`(.?){240}\\b[xz]${index}`)),
    ...times(4936, (index) => ({
      type: 'Node',
      selector: { exactMatch: { name: `${index}`.padStart(150, 'n') } },
    })),
  ],
};

export const largestRegistration = {
  labels: recordOf(256, (index) => [longKey(index), LONG_VALUE]),
  taints: times(100, (index) => ({ key: longKey(index), value: LONG_VALUE })),
  properties: recordOf(100, (index) => [longKey(index), '1']),
};

/** Every cluster and node meets all of its 4,096 characters. */
export const longSelector = times(1000, (index) => `!${index.toString(36)}`).join();

export function manyApis(count: number) {
  const resources = times(5, (index) => ({ name: `things${index}`, kind: `Thing${index}` }));
  const items = times(count, (index) => ({ groupVersion: `group-${index}.example.com/v1`, resources }));
  return { apiEnablements: { items } };
}

export const plainWorkload = (millicores = 100) => pod(undefined, { cpu: `${millicores}m` });
const workloadWith = (spec: object) => ({ spec: { ...plainWorkload().spec, ...spec } });

export const avoidedWorkload = { ...plainWorkload(), metadata: { labels: { avoided: 'yes' } } };

/** Spares the pods of every 500th node, so that the workload can be reserved. */
const appToAvoid = (index: number) => `${index % 500 ? 'app' : 'none'}-${index}`;

export const antiAffinityWorkload = workloadWith({
  affinity: {
    podAntiAffinity: {
      requiredDuringSchedulingIgnoredDuringExecution: times(16, (term) => ({
        topologyKey: HOSTNAME,
        labelSelector: {
          matchExpressions: [
            { key: 'app', operator: 'In', values: times(5000, (at) => appToAvoid(term * 5000 + at)) },
          ],
        },
      })),
    },
  },
});

export const spreadWorkload = {
  metadata: { labels: { app: 'spread' } },
  ...workloadWith({
    topologySpreadConstraints: ['zone', HOSTNAME].map((topologyKey) => ({
      topologyKey,
      maxSkew: 1,
      whenUnsatisfiable: 'DoNotSchedule',
      labelSelector: { matchExpressions: [{ key: 'app', operator: 'Exists' }] },
    })),
  }),
};

/** Its 64 selector keys are merged into each of its 64 terms. */
export const wideAffinityWorkload = workloadWith({
  nodeSelector: recordOf(64, (index) => [longKey(index), LONG_VALUE]),
  affinity: {
    nodeAffinity: {
      requiredDuringSchedulingIgnoredDuringExecution: {
        nodeSelectorTerms: times(64, (index) => ({
          matchExpressions: [{ key: `k${index}`, operator: 'Exists' }],
        })),
      },
    },
  },
});

const lacking = (key: string, values: number) => ({ key, operator: 'NotIn', values: times(values, String) });

export const largestPolicy = {
  affinity: {
    clusterAffinity: {
      preferredDuringSchedulingIgnoredDuringExecution: times(100, () => ({
        weight: 1,
        preference: { labelSelector: { matchExpressions: times(32, (index) => lacking(`k${index}`, 40)) } },
      })),
    },
  },
};

/** Every cluster fails each of its 100 expressions, and is given the reasons. */
export const wordiestPolicy = {
  affinity: {
    clusterAffinity: {
      requiredDuringSchedulingIgnoredDuringExecution: {
        clusterSelectorTerms: times(10, (term) => ({
          labelSelector: {
            matchExpressions: times(10, (index) => ({
              key: longKey(`z${term}-${index}`),
              operator: 'In',
              values: times(100, () => LONG_VALUE),
            })),
          },
        })),
      },
    },
  },
};

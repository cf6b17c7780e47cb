import { describe, expect, it } from 'vitest';
import { describeFieldErrors, fieldErrors } from './problem.js';
import { workloadSchema } from './workload.js';

const requests = { cpu: '1' };
const nodeSelector = { pool: 'a' };
const tolerations = [{ operator: 'Exists' }];

interface Additions {
  top?: object;
  spec?: object;
  template?: object;
  pod?: object;
  container?: object;
}

function deployment({ top, spec, template, pod, container }: Additions) {
  const containers = [{ name: 'app', resources: { requests }, ...container }];
  return {
    apiVersion: 'apps/v1',
    kind: 'Deployment',
    metadata: { name: 'web' },
    spec: { template: { spec: { containers, ...pod }, ...template }, ...spec },
    ...top,
  };
}

const errorOf = (manifest: unknown) =>
  describeFieldErrors(fieldErrors(workloadSchema.safeParse(manifest).error!));
const warningsOf = (manifest: unknown) => workloadSchema.parse(manifest).warnings;

const POD = 'spec.template.spec';
const CONTAINER = `${POD}.containers[0]`;
const IN_POD = "it belongs in the pod's spec";
const term = { topologyKey: 'zone', labelselector: {} };

describe('a scheduling field', () => {
  it.each<[string, Additions, string]>([
    [`${CONTAINER}.resource`, { container: { resource: { requests } } }, 'did you mean "resources"?'],
    [`${CONTAINER}.resoruces`, { container: { resoruces: {} } }, 'did you mean "resources"?'],
    [`${CONTAINER}.requests`, { container: { requests } }, "it belongs under a container's resources"],
    [
      `${CONTAINER}.limit`,
      { container: { limit: requests } },
      `"limits" belongs under a container's resources`,
    ],
    [`${CONTAINER}.cpu`, { container: requests }, "it belongs under a container's resources.requests"],
    [`${CONTAINER}.tolerations`, { container: { tolerations } }, IN_POD],
    [
      `${CONTAINER}.env[0].resources`,
      { container: { env: [{ resources: {} }] } },
      'it belongs in a container',
    ],
    [
      `${CONTAINER}.ports[0].hostport`,
      { container: { ports: [{ hostport: 80 }] } },
      'did you mean "hostPort"?',
    ],
    [`${POD}.nodeselector`, { pod: { nodeselector: nodeSelector } }, 'did you mean "nodeSelector"?'],
    [`${POD}.node_selector`, { pod: { node_selector: nodeSelector } }, 'did you mean "nodeSelector"?'],
    [`${POD}.initContainer`, { pod: { initContainer: [] } }, 'did you mean "initContainers"?'],
    [`${POD}.nodeAffinity`, { pod: { nodeAffinity: {} } }, "it belongs under the pod's affinity"],
    [`${POD}.replicas`, { pod: { replicas: 3 } }, 'it belongs in the spec of a Deployment or its like'],
    [`${POD}.volumes[0].nodeSelector`, { pod: { volumes: [{ name: 'v', nodeSelector }] } }, IN_POD],
    [`${POD}.securityContext.tolerations`, { pod: { securityContext: { tolerations } } }, IN_POD],
    [
      `${POD}.tolerations[0].efect`,
      { pod: { tolerations: [{ efect: 'NoSchedule' }] } },
      'did you mean "effect"?',
    ],
    [
      `${POD}.affinity.podAntiAffinity.requiredDuringSchedulingIgnoredDuringExecution[0].labelselector`,
      { pod: { affinity: { podAntiAffinity: { requiredDuringSchedulingIgnoredDuringExecution: [term] } } } },
      'did you mean "labelSelector"?',
    ],
    [
      `${POD}.topologySpreadConstraints[0].matchLabels`,
      { pod: { topologySpreadConstraints: [{ matchLabels: {} }] } },
      'it belongs in a selector',
    ],
    ['spec.template.labels', { template: { labels: {} } }, 'it belongs under metadata'],
    ['spec.template.affinity', { template: { affinity: {} } }, IN_POD],
    ['spec.nodeSelector', { spec: { nodeSelector } }, IN_POD],
    ['spec.replica', { spec: { replica: 3 } }, 'did you mean "replicas"?'],
    ['spec.parallelism', { spec: { parallelism: 3 } }, "it belongs in a Job's spec"],
    ['namespace', { top: { namespace: 'shop' } }, 'it belongs under metadata'],
  ])('is refused at %s', (path, additions, hint) => {
    const name = path.split('.').at(-1);
    expect(errorOf(deployment(additions))).toBe(
      `${path}: unknown field "${name}" in Deployment web: ${hint}`,
    );
  });

  it('is found in a List, in a bare template and in the template of a custom kind', () => {
    const pod = { Tolerations: tolerations };
    expect(errorOf({ items: [{ kind: 'Service' }, deployment({ pod })] })).toContain(
      `items[1].${POD}.Tolerations`,
    );
    expect(errorOf(deployment({ pod }).spec.template)).toBe(
      'spec.Tolerations: unknown field "Tolerations": did you mean "tolerations"?',
    );
    const top = { apiVersion: 'apps.kruise.io/v1alpha1', kind: 'CloneSet' };
    expect(errorOf(deployment({ top, pod }))).toContain('"Tolerations" in CloneSet web');
    expect(errorOf(deployment({ top, spec: { Replicas: 2 } }))).toContain('did you mean "replicas"?');
  });

  it("is only warned of in a custom kind's own spec, which may have any field", () => {
    const top = { apiVersion: 'apps.kruise.io/v1beta1', kind: 'StatefulSet' };
    expect(warningsOf(deployment({ top, spec: { reserveOrdinals: [1], ports: [], replicaz: 1 } }))).toEqual(
      [],
    );
    expect(warningsOf(deployment({ top, spec: { nodeSelector } }))).toEqual([
      'StatefulSet web: spec.nodeSelector is not applied; only the pod template is read',
    ]);
  });
});

it.each([
  ['Daemonset', 'DaemonSet'],
  ['Deploymnet', 'Deployment'],
  ['job', 'Job'],
])('refuses the kind %s', (kind, meant) => {
  expect(errorOf(deployment({ top: { kind } }))).toBe(
    `kind: unknown kind "${kind}": did you mean "${meant}"?`,
  );
});

it('names the object that has a bad value', () => {
  expect(errorOf(deployment({ pod: { hostNetwork: 'maybe' } }))).toBe(
    `${POD}.hostNetwork: expected true or false (in Deployment web)`,
  );
});

describe('any other unknown field', () => {
  it('gets a warning, once for all containers', () => {
    const containers = ['a', 'b'].map((name) => ({ name, resources: { requests }, comand: [] }));
    expect(warningsOf(deployment({ pod: { containers, quantumPolicy: 'Never' } }))).toEqual([
      `Deployment web: ${CONTAINER}.comand is not known, and is passed over; did you mean "command"?`,
      `Deployment web: ${POD}.quantumPolicy is not known, and is passed over; it may be from a newer Kubernetes`,
    ]);
  });

  it('is not looked for among labels, or in a status', () => {
    const labels = { resources: 'many', nodeSelector: 'none' };
    const top = { status: { resources: { requests } } };
    expect(warningsOf(deployment({ top, template: { metadata: { labels } } }))).toEqual([]);
  });

  it('cannot make the answer large', () => {
    const fields = (length: number) =>
      Object.fromEntries(Array.from({ length }, (_, index) => [`${index}${'x'.repeat(2000)}`, 1]));
    const warnings = warningsOf(deployment({ pod: fields(100) }));
    expect(warnings.map(({ length }) => length).slice(0, -1)).toEqual(Array(20).fill(500));
    expect(warnings.at(-1)).toBe('80 more warnings about the workload are not shown');
    expect(errorOf(deployment({ pod: fields(101) }))).toBe('Deployment web has more than 100 unknown fields');
  });
});

it.each([
  [{ resources: null }, {}, 1],
  [{ resources: { requests: { cpu: 0 } } }, {}, 1],
  [{ resources: { limits: requests } }, {}, 0],
  [{ resources: {} }, { resources: { requests } }, 0],
])('says when a pod requests nothing: %j %j', (container, pod, count) => {
  expect(warningsOf(deployment({ container, pod }))).toEqual(
    Array(count).fill(expect.stringContaining('Deployment web requests no resources')),
  );
});

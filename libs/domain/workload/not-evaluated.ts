import type { WorkloadTemplate } from './pod-template.js';

/** Volume sources that no scheduler plugin looks at. */
const NODE_LOCAL = new Set([
  'configMap',
  'downwardAPI',
  'emptyDir',
  'gitRepo',
  'hostPath',
  'image',
  'nfs',
  'projected',
  'secret',
]);

/** What a template asks for that could change the count in any cluster, and is not modelled. */
export function unmodelledFields({ kind, spec, notEvaluated = [] }: WorkloadTemplate): string[] {
  const { volumes = [], resourceClaims = [], schedulingGates = [], runtimeClassName, schedulerName } = spec;
  return [
    ...volumes.flatMap(({ name, sources }) =>
      sources
        .filter((source) => !NODE_LOCAL.has(source))
        .map((source) => `volume ${name} (${source}): its topology, capacity and attach limits`),
    ),
    ...resourceClaims.map(({ name }) => `resourceClaims: the devices of DRA claim ${name}`),
    ...schedulingGates.map(({ name }) => `schedulingGates: nothing is bound until ${name} is removed`),
    runtimeClassName &&
      `runtimeClassName: the overhead, nodes and tolerations of RuntimeClass ${runtimeClassName}`,
    schedulerName &&
      schedulerName !== 'default-scheduler' &&
      `schedulerName: the rules of ${schedulerName}; this is kube-scheduler's count`,
    spec.nodeName &&
      `nodeName: the pod bypasses the scheduler; this is what the kubelet of ${spec.nodeName} has room for`,
    kind === 'DaemonSet' && 'DaemonSet: the tolerations that its controller adds',
    ...notEvaluated,
  ].filter((note): note is string => Boolean(note));
}

import type { WorkloadTemplate } from './pod-template.js';
import { unmodelledVolumes } from './volumes.js';

/** What a template asks for that could change the count in any cluster, and is not modelled. */
export function unmodelledFields(template: WorkloadTemplate): string[] {
  const { kind, spec, notEvaluated = [] } = template;
  const { schedulingGates = [], schedulerName } = spec;
  return [
    ...unmodelledVolumes(template),
    ...schedulingGates.map(({ name }) => `schedulingGates: nothing is bound until ${name} is removed`),
    schedulerName &&
      schedulerName !== 'default-scheduler' &&
      `schedulerName: the rules of ${schedulerName}; this is kube-scheduler's count`,
    spec.nodeName &&
      `nodeName: the pod bypasses the scheduler; this is what the kubelet of ${spec.nodeName} has room for`,
    kind === 'DaemonSet' && 'DaemonSet: the tolerations that its controller adds',
    ...notEvaluated,
  ].filter((note): note is string => Boolean(note));
}

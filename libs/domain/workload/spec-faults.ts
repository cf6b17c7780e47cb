// kube-apiserver's rules for the scheduling fields of a pod, other than its resources.
import type { TemplateSpec } from './pod-template.js';

/** Why the API server would not create the pod: the first case of each rule that is broken. */
export function specFaults(spec: TemplateSpec): string[] {
  return [portFault(spec), tolerationFault(spec), spreadFault(spec), nodeFieldFault(spec)].filter(
    (fault) => fault !== undefined,
  );
}

function firstRepeat(values: string[]): string | undefined {
  const seen = new Set<string>();
  return values.find((value) => seen.size === seen.add(value).size);
}

function portFault({ containers, hostNetwork }: TemplateSpec): string | undefined {
  const taken: string[] = [];
  for (const { ports = [] } of containers) {
    for (const { containerPort, hostPort, hostIP, protocol } of ports) {
      if (hostNetwork && hostPort && containerPort && hostPort !== containerPort) {
        return `with hostNetwork, hostPort ${hostPort} must equal containerPort ${containerPort}`;
      }
      const port = hostPort || (hostNetwork && containerPort);
      if (port) taken.push(`${hostIP ? `${hostIP}:` : ''}${port}/${protocol || 'TCP'}`);
    }
  }
  const repeat = firstRepeat(taken);
  return repeat && `host port ${repeat} is asked for twice`;
}

function tolerationFault({ tolerations = [] }: TemplateSpec): string | undefined {
  const faulty = tolerations.find(({ operator, value }) => operator === 'Exists' && value);
  return faulty && `the toleration of ${faulty.key || 'every taint'} has the operator Exists and a value`;
}

function spreadFault({ topologySpreadConstraints: constraints = [] }: TemplateSpec): string | undefined {
  const soft = constraints.find((each) => each.minDomains && each.whenUnsatisfiable === 'ScheduleAnyway');
  if (soft) return `the spread over ${soft.topologyKey} has minDomains, which needs DoNotSchedule`;
  const repeat = firstRepeat(
    constraints.map(
      ({ topologyKey, whenUnsatisfiable }) => `${topologyKey} with ${whenUnsatisfiable || 'DoNotSchedule'}`,
    ),
  );
  return repeat && `there are two spread constraints over ${repeat}`;
}

function nodeFieldFault({ affinity }: TemplateSpec): string | undefined {
  const terms =
    affinity?.nodeAffinity?.requiredDuringSchedulingIgnoredDuringExecution?.nodeSelectorTerms ?? [];
  return terms.some(({ matchFields = [] }) => matchFields.some(({ values = [] }) => values.length > 1))
    ? 'a requirement in matchFields takes only one node name'
    : undefined;
}

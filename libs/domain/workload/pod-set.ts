import type { Namespace, PriorityClass, RuntimeClass } from '../kubernetes/class-objects.js';
import type {
  ContainerPort,
  Labels,
  NodeSelectorTerm,
  PodAffinityTerm,
  SpreadConstraint,
  TemplateTerm,
  Toleration,
} from '../kubernetes/objects.js';
import { NOT_READY_KEY, UNREACHABLE_KEY } from '../kubernetes/taints.js';
import { own } from '../lookup.js';
import { canonicalJson } from '../ordering.js';
import { isSidecar } from '../kubernetes/pod-requests.js';
import { deviceClaimsOf, type PodResourceClaim } from './device-claims.js';
import { requiredTerms } from './merged-affinity.js';
import { unmodelledFields } from './not-evaluated.js';
import { type PodRequests, requestsOf, withDefaultRequests } from './pod-resources.js';
import type { TemplateSpec, WorkloadTemplate } from './pod-template.js';
import { TermSelector, unknownLabels, withLabelKeys } from './pod-terms.js';
import { specFaults } from './spec-faults.js';
import { type GivenStorage, type TemplateVolume, volumesOf } from './volumes.js';

/** The name of a pod set whose manifest gives it none, as in Kueue. */
export const DEFAULT_POD_SET_NAME = 'main';

/** A rule between pods, with its selector made ready. */
type Selecting<Rule> = Rule & { selector: TermSelector };

/** Pods of one template, with everything worked out that is the same in every cluster. */
export interface PodSet {
  name: string;
  /** How many of them one copy of the workload has. */
  count: number;
  /** Equal for pod sets that schedule alike. */
  key: () => string;
  namespace: string;
  /** Without a namespace the pods count as being in `default`, but its quota is not applied. */
  namespaceGiven: boolean;
  /** Given beside the workload. */
  namespaceObject?: Namespace;
  labels: Labels;
  resources: PodRequests;
  /** The node selector and the required node affinity as one. Absent when any node will do. */
  nodeTerms?: NodeSelectorTerm[];
  nodeSelector?: Labels;
  tolerations: Toleration[];
  hostPorts: ContainerPort[];
  affinity: Selecting<PodAffinityTerm>[];
  antiAffinity: Selecting<PodAffinityTerm>[];
  spread: Selecting<SpreadConstraint>[];
  /** With `nodeName` only the kubelet's checks apply. */
  bypassesScheduler: boolean;
  isDaemon: boolean;
  isSummed?: boolean;
  /** What the template says that its class must agree with, and the class if it was given beside the workload. */
  writtenPriority: { value?: number; preemptionPolicy?: string; given?: PriorityClass };
  priorityClassName?: string;
  runtimeClassName?: string;
  /** Given beside the workload. */
  runtimeClassObject?: RuntimeClass;
  volumes: TemplateVolume[];
  givenStorage?: GivenStorage;
  deviceClaims: PodResourceClaim[];
  hasDeadline: boolean;
  crossesNamespaces: boolean;
  notEvaluated: string[];
}

/** Labels whose value a controller makes up for each revision or run. */
const REVISION_LABELS = [
  'pod-template-hash',
  'controller-revision-hash',
  'rollouts-pod-template-hash',
  'controller-uid',
  'batch.kubernetes.io/controller-uid',
  'job-name',
  'batch.kubernetes.io/job-name',
];

export function preparePodSet(
  template: WorkloadTemplate,
  count = 1,
  podSetName = DEFAULT_POD_SET_NAME,
): PodSet {
  const { kind, name, namespace, spec } = template;
  const { podAffinity, podAntiAffinity } = spec.affinity ?? {};
  const scheduled = <T>(rules: T[] = []): T[] => (spec.nodeName ? [] : rules);
  const affinity = scheduled(podAffinity?.requiredDuringSchedulingIgnoredDuringExecution);
  const antiAffinity = scheduled(podAntiAffinity?.requiredDuringSchedulingIgnoredDuringExecution);
  const spread = scheduled(spec.topologySpreadConstraints).filter(
    ({ whenUnsatisfiable }) => whenUnsatisfiable !== 'ScheduleAnyway',
  );
  const rules: TemplateTerm[] = [...affinity, ...antiAffinity, ...spread];

  // Volcano's kind is Job too, and its controller does not add these.
  const isBatchJob = kind === 'Job' && own(template.labels, 'volcano.sh/task-spec') === undefined;
  const labels: Labels = {
    ...(isBatchJob && name && { 'job-name': name, 'batch.kubernetes.io/job-name': name }),
    ...template.labels,
  };
  const revisionKeys = rules
    .flatMap(({ matchLabelKeys = [], mismatchLabelKeys = [] }) => [...matchLabelKeys, ...mismatchLabelKeys])
    .filter((key) => kind !== 'Pod' && REVISION_LABELS.includes(key) && own(labels, key) === undefined);
  for (const key of revisionKeys) labels[key] = '(new revision)';
  const resolved = <T extends TemplateTerm>(rule: T): T => ({
    ...rule,
    labelSelector: withLabelKeys(rule, labels),
  });

  const resources = requestsOf(withDefaultRequests({ ...spec, specFaults: specFaults(spec) }));
  const traits = {
    namespace: namespace ?? 'default',
    namespaceGiven: namespace !== undefined,
    labels,
    nodeTerms: requiredTerms(spec),
    tolerations: withDefaultTolerations(spec),
    hostPorts: hostPortsOf(spec),
    affinity: affinity.map(resolved),
    antiAffinity: antiAffinity.map(resolved),
    spread: spread.map(resolved),
    bypassesScheduler: Boolean(spec.nodeName),
    isDaemon: kind === 'DaemonSet',
    isSummed: template.isSummed,
    writtenPriority: {
      value: spec.priority,
      preemptionPolicy: spec.preemptionPolicy || undefined,
      given: template.priorityClass,
    },
    priorityClassName: spec.priorityClassName || undefined,
    runtimeClassName: spec.runtimeClassName || undefined,
    runtimeClassObject: template.runtimeClass,
    volumes: volumesOf(template),
    givenStorage: template.givenStorage,
    deviceClaims: deviceClaimsOf(template),
    hasDeadline: spec.activeDeadlineSeconds !== undefined,
    crossesNamespaces: crossesNamespaces(spec),
  };
  const notEvaluated = new Set([
    ...unmodelledFields(template),
    ...rules.flatMap(unknownLabels).map((label) => `a selector depends on ${label}`),
    ...revisionKeys.map((key) => `${key} is not in the template, so the replicas count as a new revision`),
  ]);
  // A namespace label that is not known errs towards fewer replicas: it matches for anti-affinity only.
  const selecting = <T extends TemplateTerm>(terms: T[], ifUnknown: boolean): Selecting<T>[] =>
    terms.map((term) => ({ ...term, selector: new TermSelector(term, traits.namespace, ifUnknown) }));
  let key: string | undefined;
  return {
    ...traits,
    namespaceObject: template.namespaces?.findLast(({ metadata }) => metadata.name === namespace),
    nodeSelector: spec.nodeSelector,
    name: podSetName,
    count,
    affinity: selecting(traits.affinity, false),
    antiAffinity: selecting(traits.antiAffinity, true),
    spread: selecting(traits.spread, false),
    key: () => (key ??= canonicalJson([traits, resources.pod])),
    resources,
    notEvaluated: [...notEvaluated],
  };
}

/** Admission lets every pod stay a while on a failing node, and the kubelet ignores NoSchedule. */
function withDefaultTolerations({ tolerations = [], nodeName }: TemplateSpec): Toleration[] {
  return [
    ...tolerations,
    ...[NOT_READY_KEY, UNREACHABLE_KEY].map((key) => ({ key, operator: 'Exists', effect: 'NoExecute' })),
    ...(nodeName ? [{ operator: 'Exists', effect: 'NoSchedule' }] : []),
  ];
}

function hostPortsOf({ containers, initContainers = [], hostNetwork }: TemplateSpec): ContainerPort[] {
  return [...initContainers.filter(isSidecar), ...containers]
    .flatMap(({ ports = [] }) => ports)
    .map(({ containerPort, ...port }) => ({
      ...port,
      hostPort: port.hostPort || (hostNetwork ? containerPort : 0),
    }))
    .filter(({ hostPort }) => hostPort);
}

function crossesNamespaces({ affinity }: TemplateSpec): boolean {
  return [affinity?.podAffinity, affinity?.podAntiAffinity]
    .flatMap((rules) => [
      ...(rules?.requiredDuringSchedulingIgnoredDuringExecution ?? []),
      ...(rules?.preferredDuringSchedulingIgnoredDuringExecution ?? []).map((each) => each.podAffinityTerm),
    ])
    .some(({ namespaces = [], namespaceSelector }) => namespaces.length > 0 || namespaceSelector);
}

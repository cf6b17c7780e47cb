import type { DevicePlan } from '../devices/device-plan.js';
import type {
  ContainerPort,
  Labels,
  OwnerReference,
  Pod,
  PodAffinityTerm,
  PodConstraints,
  PodSpec,
} from '../kubernetes/objects.js';
import { type Amounts, isSidecar, podRequests, type ResizeRule } from '../kubernetes/pod-requests.js';
import { schedulerReasons, unschedulableSince } from '../kubernetes/scheduler-reasons.js';
import { getOrCreate } from '../lookup.js';
import type { Capability } from '../snapshot/capabilities.js';
import type { PodVolumes } from '../storage/pod-volumes.js';

/** What identical pods have in common. The last four are absent where the cluster's agent cannot report them. */
export interface PodInfo {
  readonly namespace: string;
  readonly labels: Labels;
  readonly terminating: boolean;
  /** With the pod slot. */
  readonly requests: Amounts;
  /** Only an assumed pod has these. A real pod's devices are in its ResourceClaims. */
  readonly devices?: DevicePlan;
  readonly hostPorts: readonly ContainerPort[];
  readonly antiAffinity: readonly PodAffinityTerm[];
  readonly nominatedNodeName?: string;
  /** Why a pending pod has no node: its scheduling gates, or what the scheduler said. */
  readonly unscheduled?: { gates?: string[]; reasons?: string[]; since?: number };
  /** Only an assumed pod has these. A real pod's claims are in `ExistingPods.claims`. */
  readonly volumes?: PodVolumes;
  readonly priority?: number;
  readonly resourceClaims?: Readonly<PodSpec['resourceClaims']>;
  /** Its controller, or null if it has none. */
  readonly owner?: OwnerReference | null;
  readonly constraints?: PodConstraints;
}

const NONE = Object.freeze([]);

/** Makes a reader of trimmed pods. Its pods share their constraints where those are equal, as most are. */
export function podReader(rule: ResizeRule, capabilities: readonly Capability[] = []): (pod: Pod) => PodInfo {
  const known = new Map<string, PodConstraints>();
  return (pod) => {
    const { metadata = {}, spec = {} } = pod;
    const {
      containers = [],
      initContainers = [],
      resources,
      overhead,
      nodeName,
      priority = 0,
      schedulingGates,
      resourceClaims = NONE,
      ...constraints
    } = spec;
    const hostPorts = [...initContainers.filter(isSidecar), ...containers].flatMap(({ ports = [] }) =>
      ports.filter(({ hostPort }) => hostPort),
    );
    const shared = getOrCreate(known, JSON.stringify(constraints), () => constraints);
    const [gates, reasons] = [schedulingGates?.map(({ name }) => name), schedulerReasons(pod)];
    return {
      namespace: metadata.namespace ?? 'default',
      labels: metadata.labels ?? {},
      terminating: metadata.deletionTimestamp !== undefined,
      requests: podRequests(pod, rule),
      hostPorts: hostPorts.length > 0 ? hostPorts : NONE,
      antiAffinity: shared.affinity?.podAntiAffinity?.requiredDuringSchedulingIgnoredDuringExecution ?? NONE,
      nominatedNodeName: pod.status?.nominatedNodeName,
      unscheduled: (gates ?? reasons) && { gates, reasons, since: unschedulableSince(pod) },
      priority: capabilities.includes('podPriority') ? priority : undefined,
      resourceClaims: capabilities.includes('podDevices') ? resourceClaims : undefined,
      owner: capabilities.includes('podOwner') ? (metadata.ownerReferences?.[0] ?? null) : undefined,
      constraints: capabilities.includes('podConstraints') ? shared : undefined,
    };
  };
}

// Every field that is read from a pod. To read another, add it to objects.ts and here; mark it `forgiving`, so that
// snapshots that were accepted before still are, and name it in snapshot/capabilities.ts.
import {
  flag,
  integer,
  labels,
  list,
  NOT_READ,
  object,
  resourceList,
  set,
  text,
  time,
} from './field-types.js';
import type * as k8s from './objects.js';
import { LABEL_SELECTOR, NODE_SELECTOR } from './selector-fields.js';

/** Labels that controllers set to a different value on each pod. Keeping them would make every pod unique. */
export const PER_POD_LABELS: ReadonlySet<string> = new Set([
  'statefulset.kubernetes.io/pod-name',
  'apps.kubernetes.io/pod-index',
  'batch.kubernetes.io/job-completion-index',
  'training.kubeflow.org/replica-index',
  'volcano.sh/task-index',
  'spark-exec-id',
]);

/** Only whether a pod is terminating matters, so all such pods share one timestamp. */
const TERMINATING = '1970-01-01T00:00:00Z';

/** A mirror pod's owner differs on each node, and a Spark executor's is a pod, whose name stays in the cluster. */
const UNNAMED_OWNERS = ['Node', 'Pod'];

/** The API server makes every pod tolerate the NoExecute taints with these keys. */
const NODE_FAILURE_TAINTS = ['node.kubernetes.io/not-ready', 'node.kubernetes.io/unreachable'];

type Metadata = NonNullable<k8s.Pod['metadata']>;
type Status = NonNullable<k8s.Pod['status']>;
type Resources = NonNullable<k8s.Container['resources']>;

const unless =
  (byDefault: string) =>
  (value: string): string | undefined =>
    value === byDefault ? undefined : value;

/** For a field that is read before trimming, and is no part of what replicas share. */
const nothing = (): undefined => undefined;

const OWNER = object<k8s.OwnerReference>({
  kind: { number: 1, type: text, required: true },
  name: { number: 3, type: text, required: true },
  controller: { number: 6, type: flag },
});

const METADATA = object<Metadata>({
  // The claims of a pod's ephemeral volumes are named after it.
  name: { type: text, forgiving: true, keep: nothing },
  namespace: { number: 3, type: text },
  labels: { number: 11, type: labels, keep: sharedLabels },
  deletionTimestamp: { number: 9, type: time, keep: (at) => at && TERMINATING },
  ownerReferences: { number: 13, type: list(OWNER), forgiving: true, keep: controllerOnly },
});

const REQUESTS = { requests: { number: 2, type: resourceList } };

const PORT = object<k8s.ContainerPort>({
  hostPort: { number: 2, type: integer },
  hostIP: { number: 5, type: text },
  protocol: { number: 4, type: text, keep: unless('TCP') },
});

const CONTAINER = object<k8s.Container>({
  name: { number: 1, type: text },
  restartPolicy: { number: 24, type: text, keep: (policy) => (policy === 'Always' ? policy : undefined) },
  resources: { number: 8, type: object<Resources>(REQUESTS) },
  ports: { number: 6, type: list(PORT), keep: (ports) => ports.filter(({ hostPort }) => hostPort) },
});

const POD_AFFINITY = object<k8s.PodAffinity>({
  requiredDuringSchedulingIgnoredDuringExecution: {
    number: 1,
    type: list(
      object<k8s.TemplateTerm>({
        labelSelector: { number: 1, type: LABEL_SELECTOR },
        namespaceSelector: { number: 4, type: LABEL_SELECTOR },
        namespaces: { number: 2, type: list(text) },
        topologyKey: { number: 3, type: text, required: true },
        // The API server has merged these into the selector.
        matchLabelKeys: NOT_READ,
        mismatchLabelKeys: NOT_READ,
      }),
    ),
  },
  preferredDuringSchedulingIgnoredDuringExecution: NOT_READ,
});

const NODE_AFFINITY = object<k8s.NodeAffinity>({
  requiredDuringSchedulingIgnoredDuringExecution: { number: 1, type: NODE_SELECTOR },
});

const AFFINITY = object<k8s.Affinity>({
  nodeAffinity: { number: 1, type: NODE_AFFINITY, forgiving: true },
  podAffinity: { number: 2, type: POD_AFFINITY, forgiving: true },
  podAntiAffinity: { number: 3, type: POD_AFFINITY },
});

export const TOLERATION = object<k8s.Toleration>({
  key: { number: 1, type: text },
  operator: { number: 2, type: text, keep: unless('Equal') },
  value: { number: 3, type: text },
  effect: { number: 4, type: text },
});

const SPREAD_CONSTRAINT = object<k8s.SpreadConstraint>({
  topologyKey: { number: 2, type: text, required: true },
  maxSkew: { number: 1, type: integer, required: true },
  whenUnsatisfiable: { number: 3, type: text },
  labelSelector: { number: 4, type: LABEL_SELECTOR },
  matchLabelKeys: { number: 8, type: list(text) },
  minDomains: { number: 5, type: integer },
  nodeAffinityPolicy: { number: 6, type: text },
  nodeTaintsPolicy: { number: 7, type: text },
});

/** An object of which only the presence is read. */
export const PRESENCE = object<object>({}, { keepsEmpty: true });

/** The number of the message that holds the source of a pod's volume, or of a PersistentVolume. */
export const VOLUME_SOURCE = 2;

export const VOLUME = object<k8s.Volume>({
  name: { number: 1, type: text },
  persistentVolumeClaim: {
    within: VOLUME_SOURCE,
    number: 10,
    type: object<{ claimName?: string }>({ claimName: { number: 1, type: text } }),
  },
  ephemeral: { within: VOLUME_SOURCE, number: 29, type: PRESENCE },
  gcePersistentDisk: { within: VOLUME_SOURCE, number: 3, type: PRESENCE },
  awsElasticBlockStore: { within: VOLUME_SOURCE, number: 4, type: PRESENCE },
  cinder: { within: VOLUME_SOURCE, number: 13, type: PRESENCE },
  azureDisk: { within: VOLUME_SOURCE, number: 22, type: PRESENCE },
  portworxVolume: { within: VOLUME_SOURCE, number: 24, type: PRESENCE },
});

// The name of a claim that exists already is left out, since it can differ between replicas.
const RESOURCE_CLAIM = object<NonNullable<k8s.PodSpec['resourceClaims']>[number]>({
  name: { number: 1, type: text, required: true },
  resourceClaimTemplateName: { number: 4, type: text },
});

const SPEC = object<k8s.PodSpec>({
  // These two have no number, since the decoder reads them together with the pod's name.
  nodeName: { type: text, keep: nothing },
  volumes: { type: list(VOLUME), forgiving: true, keep: nothing },
  containers: { number: 2, type: list(CONTAINER) },
  initContainers: { number: 20, type: list(CONTAINER) },
  resources: { number: 40, type: object<Resources>(REQUESTS) },
  overhead: { number: 32, type: resourceList },
  priority: { number: 25, type: integer, forgiving: true },
  schedulingGates: {
    number: 38,
    type: list(object<{ name: string }>({ name: { number: 1, type: text, required: true } })),
    forgiving: true,
  },
  resourceClaims: { number: 39, type: list(RESOURCE_CLAIM), forgiving: true },
  nodeSelector: { number: 7, type: labels, forgiving: true },
  affinity: { number: 18, type: AFFINITY },
  tolerations: { number: 22, type: set(TOLERATION), forgiving: true, keep: unlessOnlyDefaults },
  topologySpreadConstraints: {
    number: 33,
    type: list(SPREAD_CONSTRAINT),
    forgiving: true,
    keep: (constraints) =>
      constraints.filter(({ whenUnsatisfiable }) => whenUnsatisfiable !== 'ScheduleAnyway'),
  },
});

const CONTAINER_STATUS = object<k8s.ContainerStatus>({
  name: { number: 1, type: text },
  resources: { number: 11, type: object<Resources>(REQUESTS, { keepsEmpty: true }) },
  allocatedResources: { number: 10, type: resourceList },
});

const CONDITION = object<NonNullable<Status['conditions']>[number]>({
  type: { number: 1, type: text },
  reason: { number: 5, type: text },
  message: { number: 6, type: text, forgiving: true },
  // It has no number, since it differs between replicas. The decoder reads it only for a pod without a node.
  lastTransitionTime: { type: time, forgiving: true },
});

const STATUS = object<Status>({
  phase: { number: 1, type: text, keep: nothing },
  conditions: { number: 2, type: list(CONDITION) },
  containerStatuses: { number: 8, type: list(CONTAINER_STATUS) },
  initContainerStatuses: { number: 10, type: list(CONTAINER_STATUS) },
  nominatedNodeName: { number: 11, type: text, forgiving: true },
  allocatedResources: { number: 19, type: resourceList, forgiving: true },
  resources: { number: 20, type: object<Resources>(REQUESTS), forgiving: true },
});

export const POD = object<k8s.Pod>({
  metadata: { number: 1, type: METADATA },
  // Required, since a pod without one would pass for a pod that asks for nothing.
  spec: { number: 2, type: SPEC, required: true },
  status: { number: 3, type: STATUS },
});

function sharedLabels(all: k8s.Labels): k8s.Labels {
  if (!Object.keys(all).some((key) => PER_POD_LABELS.has(key))) return all;
  return Object.fromEntries(Object.entries(all).filter(([key]) => !PER_POD_LABELS.has(key)));
}

function controllerOnly(owners: k8s.OwnerReference[]): k8s.OwnerReference[] | undefined {
  const owner = owners.find(({ controller }) => controller);
  return owner && [UNNAMED_OWNERS.includes(owner.kind) ? { ...owner, name: '' } : owner];
}

/** By themselves the default tolerations open no node: a failed node also has the NoSchedule taint with that key. */
function unlessOnlyDefaults(tolerations: k8s.Toleration[]): k8s.Toleration[] | undefined {
  const isDefault = ({ key = '', effect }: k8s.Toleration): boolean =>
    effect === 'NoExecute' && NODE_FAILURE_TAINTS.includes(key);
  return tolerations.every(isDefault) ? undefined : tolerations;
}

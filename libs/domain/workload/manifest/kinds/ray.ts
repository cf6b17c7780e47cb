import { type Count, countAt, countFrom, ONE_POD, productOf } from '../counts.js';
import type { ManifestDocument } from '../documents.js';
import { Field, type Path } from '../field.js';
import type { PodDraft } from '../pod-draft.js';
import { boundedItems, type FoundPodSet, type Reader, type Reading } from '../reader.js';
import { objectWith, POD_TEMPLATE, RESOURCES, type Shape, shape } from '../shapes.js';
import { scales, suspended } from './notes.js';

const CONTAINERS = ['spec', 'containers'];

const AUTOSCALER_AMOUNTS = { cpu: '500m', memory: '512Mi' };

const SUBMITTER = {
  name: 'ray-job-submitter',
  resources: { requests: { cpu: '500m', memory: '200Mi' }, limits: { cpu: '1', memory: '1Gi' } },
};

const OTHER_MODES = ['HTTPMode', 'InteractiveMode', 'SidecarMode'];

const WAIT_FOR_HEAD = { name: 'wait-gcs-ready', requests: { cpu: '200m', memory: '256Mi' } };

// A group's own `resources` are Ray's logical ones, which no pod requests.
const CLUSTER_SPEC = shape({
  nested: {
    headGroupSpec: shape({
      nested: { template: POD_TEMPLATE },
      unchecked:
        'enableIngress headService ingressOptions labels rayStartParams replicas resources serviceType',
    }),
    workerGroupSpecs: shape({
      nested: { template: POD_TEMPLATE },
      scheduling: 'maxReplicas minReplicas numOfHosts replicas suspend',
      unchecked: 'groupName idleTimeoutSeconds labels priority rayStartParams resources scaleStrategy',
    }),
    autoscalerOptions: shape({
      nested: { resources: RESOURCES },
      other: `args command env envFrom idleTimeoutSeconds image imagePullPolicy securityContext upscalingMode
        version volumeMounts`,
    }),
  },
  scheduling: 'enableInTreeAutoscaling',
  other: `authOptions gcsFaultToleranceOptions headServiceAnnotations historyServerOptions managedBy
    networkPolicy rayVersion suspend tlsOptions upgradeStrategy`,
});

const JOB_SPEC = shape({
  nested: { rayClusterSpec: CLUSTER_SPEC, submitterPodTemplate: POD_TEMPLATE },
  scheduling: 'clusterSelector submissionMode',
  unchecked: `activeDeadlineSeconds backoffLimit deletionPolicy deletionStrategy entrypoint entrypointNumCpus
    entrypointNumGpus entrypointResources jobId managedBy metadata preRunningDeadlineSeconds runtimeEnv
    runtimeEnvYAML shutdownAfterJobFinishes submitterConfig suspend ttlSecondsAfterFinished`,
});

/** The clusters of a RayJob and a RayService get made-up names. */
function readCluster(document: ManifestDocument, spec: Field, besideHead: object[] = []): Reading {
  const groups = boundedItems(document, spec.at('workerGroupSpecs'));
  const autoscaling = spec.at('enableInTreeAutoscaling');
  const podSetOf = (group: Field, type: string, groupName?: string): Omit<FoundPodSet, 'count'> => ({
    template: group.at('template'),
    roleLabels: { 'ray.io/node-type': type, ...(groupName && { 'ray.io/group': groupName }) },
    instanceLabels: {
      'ray.io/cluster': document.kind === 'RayCluster' ? document.name : undefined,
      'ray.io/identifier': undefined,
      'ray.io/is-ray-node': 'yes',
    },
    getsPorts: true,
    complete(pod) {
      pod.merge(['metadata', 'labels'], group.at('labels'));
      if (type === 'head') addToHead(pod, spec, besideHead);
    },
  });
  const head = { ...podSetOf(spec.at('headGroupSpec'), 'head', 'headgroup'), name: 'head', count: ONE_POD };
  const workers = groups.map((group) => ({
    ...podSetOf(group, 'worker', group.at('groupName').text),
    name: group.at('groupName').text ?? 'worker',
    count: workerCount(document, group),
    initContainer: WAIT_FOR_HEAD,
  }));
  return {
    podSets: [head, ...workers],
    cohesion: 'gang',
    warnings: [
      suspended(document, spec.at('suspend')),
      autoscaling.isTrue && scales(document, autoscaling, "each group's replicas are"),
    ],
    notEvaluated: [
      spec.at('historyServerOptions', 'collectorOptions').isSet &&
        "sidecar: the requests of the history server's collector, which KubeRay injects",
      spec.at('gcsFaultToleranceOptions', 'storage').isSet &&
        "the volume in the head's gcsFaultToleranceOptions: its topology, capacity and attach limits",
    ],
  };
}

function workerCount(document: ManifestDocument, group: Field): Count {
  if (group.at('suspend').isTrue) return { pods: 0, source: 'stated' };
  const [replicas, least] = [countAt(group.at('replicas'), 0), countAt(group.at('minReplicas'), 0)];
  const most = countAt(group.at('maxReplicas'), Infinity);
  const clamped = replicas.pods < least.pods ? least.pods : Math.min(replicas.pods, most.pods);
  return productOf(document, countFrom([replicas, least, most], clamped), countAt(group.at('numOfHosts')));
}

function addToHead(pod: PodDraft, spec: Field, containers: object[]): void {
  // A head without a container of its own is left for validation to refuse.
  if (pod.at(...CONTAINERS).length === 0) return;
  pod.add(CONTAINERS, new Field(containers));
  if (!spec.at('enableInTreeAutoscaling').isTrue) return;
  const resources = { requests: AUTOSCALER_AMOUNTS, limits: AUTOSCALER_AMOUNTS };
  pod.add(CONTAINERS, new Field([{ name: 'autoscaler', resources }]));
  const last = pod.at(...CONTAINERS).length - 1;
  pod.set([...CONTAINERS, last, 'resources'], spec.at('autoscalerOptions', 'resources'));
}

function readJob(document: ManifestDocument, spec: Field): Reading {
  const [mode, template] = [spec.at('submissionMode').text ?? 'K8sJobMode', spec.at('submitterPodTemplate')];
  const selector = spec.at('clusterSelector');
  const cluster: Reading =
    selector.entries().length > 0
      ? {
          podSets: [],
          warnings: [`${document.titleOf(selector)} picks a running cluster, which is not counted`],
        }
      : readCluster(document, spec.at('rayClusterSpec'), mode === 'SidecarMode' ? [SUBMITTER] : []);
  const submitter: FoundPodSet = {
    name: 'submitter',
    count: ONE_POD,
    template,
    complete: template.isSet ? undefined : (pod) => pod.set(CONTAINERS, [SUBMITTER]),
  };
  if (mode === 'K8sJobMode') return { ...cluster, podSets: [...cluster.podSets, submitter] };
  const warnings = [
    !OTHER_MODES.includes(mode) &&
      `${document.titleOf(spec.at('submissionMode'))} is not known, and no submitter is counted`,
    template.isSet && `${document.titleOf(template)} is for K8sJobMode, and is not counted`,
  ];
  return { ...cluster, warnings: [...(cluster.warnings ?? []), ...warnings] };
}

/** For a kind that holds a cluster's or a job's spec at the path, and can be suspended itself. */
function holding(
  spec: Shape,
  path: Path,
  read: (document: ManifestDocument, spec: Field) => Reading,
): Reader {
  return {
    shape: objectWith({ spec }),
    read(document) {
      const { warnings = [], ...reading } = read(document, document.root.at(...path));
      return {
        ...reading,
        warnings: [suspended(document, document.root.at('spec', 'suspend')), ...warnings],
      };
    },
  };
}

export const RAY_CLUSTER = holding(CLUSTER_SPEC, ['spec'], readCluster);

export const RAY_JOB = holding(JOB_SPEC, ['spec'], readJob);

export const RAY_CRON_JOB = holding(
  shape({ nested: { jobTemplate: JOB_SPEC }, other: 'schedule suspend timeZone' }),
  ['spec', 'jobTemplate'],
  readJob,
);

export const RAY_SERVICE = holding(
  shape({
    nested: { rayClusterConfig: CLUSTER_SPEC },
    unchecked: `deploymentUnhealthySecondThreshold excludeHeadPodFromServeSvc managedBy
      rayClusterDeletionDelaySeconds serveConfig serveConfigV2 serveService serviceUnhealthySecondThreshold
      suspend upgradeStrategy`,
  }),
  ['spec', 'rayClusterConfig'],
  readCluster,
);

import { ONE_POD } from '../counts.js';
import type { ManifestDocument } from '../documents.js';
import type { Field } from '../field.js';
import type { PodDraft } from '../pod-draft.js';
import type { FoundPodSet, Reader, Reading } from '../reader.js';
import { AFFINITY, CONTAINER, objectWith, POD_TEMPLATE, shape, TOLERATION } from '../shapes.js';
import { queued, scales, suspended } from './notes.js';
import { type SparkRole, SparkSettings } from './spark-settings.js';

const ROLE = shape({
  nested: {
    template: POD_TEMPLATE,
    affinity: AFFINITY,
    tolerations: TOLERATION,
    sidecars: CONTAINER,
    initContainers: CONTAINER,
    gpu: shape({ scheduling: 'name quantity' }),
  },
  scheduling: `coreLimit coreRequest cores hostNetwork instances labels memory memoryLimit memoryOverhead
    nodeSelector priorityClassName schedulerName volumeMounts`,
  other: `annotations configMaps deleteOnTermination dnsConfig env envFrom envSecretKeyRefs envVars hostAliases
    image javaOptions kubernetesMaster lifecycle podName podSecurityContext ports secrets securityContext
    serviceAccount serviceAnnotations serviceLabels shareProcessNamespace terminationGracePeriodSeconds`,
});

const APPLICATION_SPEC = shape({
  nested: {
    driver: ROLE,
    executor: ROLE,
    dynamicAllocation: shape({
      scheduling: 'enabled initialExecutors minExecutors',
      other: 'maxExecutors shuffleTrackingEnabled shuffleTrackingTimeout',
    }),
  },
  scheduling: 'batchScheduler memoryOverheadFactor mode nodeSelector sparkConf type volumes',
  unchecked: `arguments batchSchedulerOptions deps driverIngressOptions driverPodDisruptionBudget failureRetries
    hadoopConf hadoopConfigMap image imagePullPolicy imagePullSecrets mainApplicationFile mainClass monitoring
    proxyUser pythonVersion restartPolicy retryInterval sparkConfigMap sparkUIOptions sparkVersion suspend
    timeToLiveSeconds`,
});

export const SPARK_APPLICATION: Reader = {
  shape: objectWith({ spec: APPLICATION_SPEC }),
  read: (document) => readApplication(document, document.root.at('spec'), document.name),
};

export const SCHEDULED_SPARK_APPLICATION: Reader = {
  shape: objectWith({
    spec: shape({
      nested: { template: APPLICATION_SPEC },
      other: 'concurrencyPolicy failedRunHistoryLimit schedule successfulRunHistoryLimit suspend timeZone',
    }),
  }),
  read: (document) => readApplication(document, document.root.at('spec', 'template')),
};

function readApplication(document: ManifestDocument, spec: Field, appName?: string): Reading {
  if (!spec.at('driver').isSet && !spec.at('executor').isSet) return { podSets: [] };
  const settings = new SparkSettings(document, spec);
  const podSetOf = (role: SparkRole): FoundPodSet => ({
    name: role,
    count: role === 'driver' ? ONE_POD : settings.executors(),
    template: spec.at(role, 'template'),
    roleLabels: { 'spark-role': role },
    instanceLabels: {
      'sparkoperator.k8s.io/app-name': appName,
      'sparkoperator.k8s.io/launched-by-spark-operator': 'true',
      'spark-app-name': undefined,
      'spark-app-selector': undefined,
    },
    getsPorts: true,
    complete(pod) {
      giveResources(pod, settings, role);
      giveMetadata(pod, settings, role, document);
      givePlacement(pod, settings, role);
    },
    notEvaluated: [
      settings.conf(`kubernetes.${role}.podTemplateFile`).isSet &&
        `the ${role}'s podTemplateFile in sparkConf`,
      settings.confUnder(`kubernetes.${role}.volumes.persistentVolumeClaim`).length > 0 &&
        `the ${role}'s volumes in sparkConf: their topology, capacity and attach limits`,
      ...settings.confUnder(`${role}.resource`).map(([key]) => {
        const name = /^([^.]+)\.amount$/.exec(key)?.[1];
        const isCounted =
          settings.conf(`${role}.resource.${name}.vendor`).isSet ||
          (name === 'gpu' && spec.at(role, 'gpu').isSet);
        return (
          name && !isCounted && `the ${role}'s ${name.slice(0, 64)} amount in sparkConf, which has no vendor`
        );
      }),
    ],
  });
  const [mode, { dynamicAllocation }] = [spec.at('mode'), settings];
  const isClient = mode.text === 'client';
  return {
    podSets: isClient ? [podSetOf('executor')] : [podSetOf('driver'), podSetOf('executor')],
    cohesion: 'gang',
    warnings: [
      suspended(document, document.root.at('spec', 'suspend')),
      isClient && `${document.titleOf(mode)} is client, so the driver has no pod of its own`,
      dynamicAllocation && scales(document, dynamicAllocation, 'the initial executors are'),
    ],
    notEvaluated: [
      queued(spec.at('batchSchedulerOptions', 'queue')),
      spec.at('batchSchedulerOptions', 'resources').isSet && 'gang: the resources in batchSchedulerOptions',
      spec.at('batchSchedulerOptions', 'priorityClassName').isSet &&
        'gang: the priorityClassName in batchSchedulerOptions',
      spec.at('sparkConfigMap').isSet && 'the settings in sparkConfigMap',
    ],
  };
}

/** Spark overwrites the CPU and memory of a template's container, and keeps its other resources. */
function giveResources(pod: PodDraft, settings: SparkSettings, role: SparkRole): void {
  const own = settings.spec.at(role);
  const index = Math.max(0, pod.at('spec', 'containers').indexOfName(`spark-kubernetes-${role}`));
  const give = (part: string, resource: string, amount: Field | string): void =>
    pod.set(['spec', 'containers', index, 'resources', part, resource], amount);
  give('requests', 'cpu', settings.cpuRequest(role));
  give('limits', 'cpu', settings.cpuLimit(role));
  give('requests', 'memory', settings.memoryRequest(role));
  give('limits', 'memory', settings.memoryLimit(role));
  for (const [key, vendor] of settings.confUnder(`${role}.resource`)) {
    const name = /^([^.]+)\.vendor$/.exec(key)?.[1];
    if (name) give('limits', `${vendor.text}/${name}`, settings.conf(`${role}.resource.${name}.amount`));
  }
  const gpu = own.at('gpu', 'name').text;
  if (gpu) give('limits', gpu, own.at('gpu', 'quantity'));
  pod.add(['spec', 'containers'], own.at('sidecars'));
  pod.add(['spec', 'initContainers'], own.at('initContainers'));
}

function giveMetadata(
  pod: PodDraft,
  settings: SparkSettings,
  role: SparkRole,
  { root }: ManifestDocument,
): void {
  const inherited = root
    .at('metadata', 'labels')
    .entries()
    .filter(([key]) => !key.startsWith('kueue.x-k8s.io/'));
  const marks = {
    labels: [...settings.confUnder(`kubernetes.${role}.label`), ...inherited],
    annotations: settings.confUnder(`kubernetes.${role}.annotation`),
  };
  for (const [part, entries] of Object.entries(marks)) {
    for (const [key, value] of [...entries, ...settings.spec.at(role, part).entries()]) {
      // Spark fills in the likes of {{APP_ID}}.
      if (!value.text?.includes('{{')) pod.set(['metadata', part, key], value);
    }
  }
}

function givePlacement(pod: PodDraft, settings: SparkSettings, role: SparkRole): void {
  const { spec } = settings;
  const own = spec.at(role);
  for (const [prefix, holder] of [
    ['kubernetes', spec],
    [`kubernetes.${role}`, own],
  ] as const) {
    for (const [key, value] of settings.confUnder(`${prefix}.node.selector`)) {
      pod.set(['spec', 'nodeSelector', key], value);
    }
    pod.merge(['spec', 'nodeSelector'], holder.at('nodeSelector'));
    pod.set(['spec', 'schedulerName'], settings.conf(`${prefix}.scheduler.name`));
  }
  for (const key of ['affinity', 'hostNetwork', 'priorityClassName', 'schedulerName']) {
    pod.set(['spec', key], own.at(key));
  }
  pod.set(['spec', 'schedulerName'], spec.at('batchScheduler'));
  pod.add(['spec', 'tolerations'], own.at('tolerations'));
  const mounted = new Set(
    own
      .at('volumeMounts')
      .items()
      .map((mount) => mount.at('name').text),
  );
  pod.add(
    ['spec', 'volumes'],
    spec
      .at('volumes')
      .items()
      .filter((volume) => mounted.has(volume.at('name').text)),
  );
}

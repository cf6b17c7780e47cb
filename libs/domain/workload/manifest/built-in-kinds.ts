import { type Count, countAt, jobCount, ONE_POD } from './counts.js';
import type { Field, Path } from './field.js';
import type { Reader, Reading } from './reader.js';
import { objectWith, POD_SPEC, POD_TEMPLATE, type Shape, shape, templateOf } from './shapes.js';

function controllerSpec(scheduling: string, other: string): Shape {
  return shape({ nested: { template: POD_TEMPLATE }, scheduling, other: `selector ${other}` });
}

function controller(spec: Shape, count = (written: Field): Count => countAt(written.at('replicas'))): Reader {
  return {
    shape: objectWith({ spec }),
    read: ({ root, kind }) => ({
      podSets: [
        {
          count: count(root.at('spec')),
          template: root.at('spec', 'template'),
          queuedInParts: kind !== 'StatefulSet',
        },
      ],
    }),
  };
}

function singlePod(objectShape: Shape, ...templatePath: Path): Reader {
  return {
    shape: objectShape,
    read: ({ root }) => ({
      podSets: [{ count: ONE_POD, template: root.at(...templatePath), queuedInParts: true }],
    }),
  };
}

function readJob(spec: Field): Reading {
  return {
    podSets: [{ count: jobCount(spec), template: spec.at('template') }],
    cohesion: spec.at('completionMode').text === 'Indexed' ? 'indexed' : undefined,
  };
}

export const JOB_SPEC = controllerSpec(
  'completionMode completions parallelism',
  `activeDeadlineSeconds backoffLimit backoffLimitPerIndex managedBy manualSelector maxFailedIndexes
    podFailurePolicy podReplacementPolicy successPolicy suspend ttlSecondsAfterFinished`,
);

const CRON_JOB_SPEC = shape({
  nested: { jobTemplate: templateOf(JOB_SPEC) },
  other: `concurrencyPolicy failedJobsHistoryLimit schedule startingDeadlineSeconds successfulJobsHistoryLimit
    suspend timeZone`,
});

export const POD = singlePod(objectWith({ spec: POD_SPEC }));

/** These must hold a template, so that a broken one is reported at its field rather than passed over. */
export const BUILT_IN_KINDS: ReadonlyMap<string, Reader> = new Map(
  Object.entries<Reader>({
    Pod: POD,
    PodTemplate: singlePod(objectWith({ template: POD_TEMPLATE }), 'template'),
    Deployment: controller(
      controllerSpec(
        'replicas',
        'minReadySeconds paused progressDeadlineSeconds revisionHistoryLimit strategy',
      ),
    ),
    StatefulSet: controller(
      controllerSpec(
        'replicas volumeClaimTemplates',
        `minReadySeconds ordinals persistentVolumeClaimRetentionPolicy podManagementPolicy revisionHistoryLimit
          serviceName updateStrategy`,
      ),
    ),
    ReplicaSet: controller(controllerSpec('replicas', 'minReadySeconds')),
    ReplicationController: controller(controllerSpec('replicas', 'minReadySeconds')),
    DaemonSet: controller(controllerSpec('', 'minReadySeconds revisionHistoryLimit updateStrategy'), () => ({
      pods: 1,
      source: 'unknown',
    })),
    Job: { shape: objectWith({ spec: JOB_SPEC }), read: ({ root }) => readJob(root.at('spec')) },
    CronJob: {
      shape: objectWith({ spec: CRON_JOB_SPEC }),
      read: ({ root }) => readJob(root.at('spec', 'jobTemplate', 'spec')),
    },
  }),
);

import { countAt } from '../counts.js';
import type { ManifestDocument } from '../documents.js';
import type { Field } from '../field.js';
import { boundedItems, type FoundPodSet, type Reader, type Reading } from '../reader.js';
import { objectWith, POD_TEMPLATE, shape, templateOf } from '../shapes.js';
import { queued, startsInOrder, startsWithFewer, volcanoTopology } from './notes.js';

const JOB_SPEC = shape({
  nested: {
    tasks: shape({
      nested: { template: POD_TEMPLATE },
      scheduling: 'partitionPolicy replicas topologyPolicy',
      other: 'dependsOn maxRetry minAvailable name policies',
    }),
  },
  scheduling: 'networkTopology priorityClassName queue schedulerName volumes',
  other: 'maxRetry minAvailable minSuccess plugins policies runningEstimate ttlSecondsAfterFinished',
});

export const VOLCANO_JOB: Reader = {
  shape: objectWith({ spec: JOB_SPEC }),
  read: (document) => readJob(document, document.root.at('spec'), document.name),
};

export const VOLCANO_CRON_JOB: Reader = {
  shape: objectWith({
    spec: shape({
      nested: { jobTemplate: templateOf(JOB_SPEC) },
      other: `concurrencyPolicy failedJobsHistoryLimit schedule startingDeadlineSeconds successfulJobsHistoryLimit
        suspend timeZone`,
    }),
  }),
  read: (document) => readJob(document, document.root.at('spec', 'jobTemplate', 'spec')),
};

function readJob(document: ManifestDocument, spec: Field, jobName?: string): Reading {
  const tasks = boundedItems(document, spec.at('tasks'));
  const podSets = tasks.map((task, index): FoundPodSet => {
    const name = task.at('name').text;
    const taskSpec = name ?? `default${index}`;
    return {
      name: tasks.length > 1 ? taskSpec : name,
      count: countAt(task.at('replicas'), 0),
      template: task.at('template'),
      defaults: {
        schedulerName: spec.at('schedulerName').text ?? 'volcano',
        priorityClassName: spec.at('priorityClassName').text,
      },
      roleLabels: { 'volcano.sh/task-spec': taskSpec },
      instanceLabels: {
        'volcano.sh/job-name': jobName,
        'volcano.sh/job-namespace': document.namespace,
        'volcano.sh/queue-name': spec.at('queue').text ?? 'default',
        'volcano.sh/task-index': undefined,
      },
      ...volcanoTopology(spec.at('networkTopology')),
    };
  });
  const pods = podSets.reduce((sum, { count }) => sum + count.pods, 0);
  const order = tasks.map((task) => task.at('dependsOn')).find(({ isSet }) => isSet);
  const asksForTopology = (task: Field): boolean =>
    task.at('partitionPolicy').isSet || (task.at('topologyPolicy').text ?? 'none') !== 'none';
  return {
    podSets,
    cohesion: 'gang',
    warnings: [
      startsWithFewer(document, spec.at('minAvailable'), pods),
      ...tasks.map((task, index) =>
        startsWithFewer(document, task.at('minAvailable'), podSets[index]!.count.pods),
      ),
      order && startsInOrder(document, order),
    ],
    notEvaluated: [
      queued(spec.at('queue')),
      tasks.some(asksForTopology) && "topology: a task's partitionPolicy or topologyPolicy",
      spec.at('volumes').length > 0 && "the Job's volumes: their topology, capacity and attach limits",
    ],
  };
}

import { InvalidInput } from '../../invalid-input.js';
import { BUILT_IN_KINDS } from './built-in-kinds.js';
import type { ManifestDocument } from './documents.js';
import type { Field } from './field.js';
import { countAt, ONE_POD, type Reader } from './reader.js';
import { objectWith, POD_TEMPLATE, podSpec, shape, templateOf } from './shapes.js';

const MAX_POD_SETS = 100;

function podSetsIn({ title }: ManifestDocument, list: Field): Field[] {
  if (list.length > MAX_POD_SETS) throw new InvalidInput(`${title} has more than ${MAX_POD_SETS} pod sets`);
  return list.items();
}

/** `{podSets: [{name, count, template}]}`, which stands for any kind that has no reader. */
export const POD_SETS: Reader = {
  shape: shape({
    nested: { podSets: shape({ nested: { template: POD_TEMPLATE }, scheduling: 'count', other: 'name' }) },
  }),
  read: (document) => ({
    podSets: podSetsIn(document, document.root.at('podSets')).map((podSet) => ({
      name: podSet.at('name').text,
      count: countAt(podSet.at('count')),
      template: podSet.at('template'),
    })),
  }),
};

const ARGO_ROLLOUT: Reader = {
  shape: objectWith({
    spec: shape({
      nested: { template: POD_TEMPLATE },
      scheduling: 'replicas workloadRef',
      other: `analysis minReadySeconds paused progressDeadlineAbort progressDeadlineSeconds restartAt
        revisionHistoryLimit rollbackWindow selector strategy`,
    }),
  }),
  read({ root, namespace }, find) {
    const [count, reference] = [countAt(root.at('spec', 'replicas')), root.at('spec', 'workloadRef')];
    if (!reference.isSet) return { podSets: [{ count, template: root.at('spec', 'template') }] };
    const [kind = '', name = ''] = [reference.at('kind').text, reference.at('name').text];
    const part = find(kind, name, namespace);
    const template = part && BUILT_IN_KINDS.get(kind)?.read(part, find)?.podSets[0]?.template;
    return template
      ? { podSets: [{ count, template }], parts: [part] }
      : { podSets: [], lacks: `${kind} ${name}`.slice(0, 320) };
  },
};

const KNATIVE_SERVICE: Reader = {
  shape: objectWith({
    spec: shape({
      nested: {
        template: templateOf(
          podSpec('containerConcurrency idleTimeoutSeconds responseStartTimeoutSeconds timeoutSeconds'),
        ),
      },
      other: 'traffic',
    }),
  }),
  read({ root }) {
    const template = root.at('spec', 'template');
    if (!template.at('spec', 'containers').isSet) return undefined;
    return {
      podSets: [{ count: ONE_POD, template }],
      notEvaluated: ['sidecar: the requests of queue-proxy, which Knative injects'],
    };
  },
};

const VOLCANO_JOB: Reader = {
  shape: objectWith({
    spec: shape({
      nested: {
        tasks: shape({
          nested: { template: POD_TEMPLATE },
          scheduling: 'partitionPolicy replicas topologyPolicy',
          other: 'dependsOn maxRetry minAvailable name policies',
        }),
      },
      scheduling: 'networkTopology priorityClassName queue schedulerName volumes',
      other: 'maxRetry minAvailable minSuccess plugins policies runningEstimate ttlSecondsAfterFinished',
    }),
  }),
  read(document) {
    const spec = document.root.at('spec');
    const tasks = podSetsIn(document, spec.at('tasks'));
    const defaults = {
      schedulerName: spec.at('schedulerName').text ?? 'volcano',
      priorityClassName: spec.at('priorityClassName').text,
    };
    const asksForTopology = (task: Field): boolean =>
      task.at('partitionPolicy').isSet || (task.at('topologyPolicy').text ?? 'none') !== 'none';
    return {
      podSets: tasks.map((task) => ({
        name: task.at('name').text,
        count: countAt(task.at('replicas')),
        template: task.at('template'),
        defaults,
      })),
      cohesion: 'gang',
      notEvaluated: [
        spec.at('queue').isSet && "queue: whether the Job's Volcano queue admits the pods",
        spec.at('networkTopology').isSet && "topology: the Job's networkTopology",
        tasks.some(asksForTopology) && "topology: a task's partitionPolicy or topologyPolicy",
        spec.at('volumes').length > 0 && "the Job's volumes: their topology, capacity and attach limits",
      ].filter((note) => note !== false),
    };
  },
};

/** By `GROUP/KIND`. */
export const CUSTOM_KINDS: ReadonlyMap<string, Reader> = new Map([
  ['argoproj.io/Rollout', ARGO_ROLLOUT],
  ['batch.volcano.sh/Job', VOLCANO_JOB],
  ['serving.knative.dev/Configuration', KNATIVE_SERVICE],
  ['serving.knative.dev/Service', KNATIVE_SERVICE],
]);

// A TrainJob has no template. It names a runtime, which holds a JobSet, and says what to change in that.
import { InvalidInput } from '../../../invalid-input.js';
import { type Count, countAt, ONE_POD, productOf } from '../counts.js';
import type { ManifestDocument } from '../documents.js';
import type { Field } from '../field.js';
import type { PodDraft } from '../pod-draft.js';
import { boundedItems, type FoundPodSet, missingPart, type Reader } from '../reader.js';
import { MAX_CONTAINERS, objectWith, RESOURCES, shape, templateOf } from '../shapes.js';
import { marksOf } from '../signs.js';
import { JOB_SET_SPEC, jobSetNotes, replicatedJob } from './job-set.js';
import { suspended, volcanoTopology } from './notes.js';
import { applyPatches, PATCH_SHAPES, patchesOf } from './train-job-patches.js';

const STEP_LABEL = 'trainer.kubeflow.org/trainjob-ancestor-step';

/** The name of the trainer's container, and under MPI of the workers' job. */
const NODE = 'node';

const RUNTIME = objectWith({
  spec: shape({
    nested: {
      template: templateOf(JOB_SET_SPEC),
      mlPolicy: shape({ scheduling: 'mpi numNodes', other: 'flux jax torch xgboost' }),
    },
    other: 'podGroupPolicy',
  }),
});

export const TRAIN_JOB: Reader = {
  shape: objectWith({
    spec: shape({
      nested: {
        ...PATCH_SHAPES,
        trainer: shape({
          nested: { resourcesPerNode: RESOURCES },
          scheduling: 'numNodes',
          other: 'args command env image numProcPerNode',
        }),
      },
      scheduling: 'runtimeRef',
      other: 'activeDeadlineSeconds annotations initializer labels managedBy suspend',
    }),
  }),
  read(document, find) {
    const spec = document.root.at('spec');
    const kind = spec.at('runtimeRef', 'kind').text ?? 'ClusterTrainingRuntime';
    const name = spec.at('runtimeRef', 'name').text;
    if (!name) throw new InvalidInput(`${document.title} names no runtime in spec.runtimeRef.name`);
    const runtime = find(kind, name, kind === 'TrainingRuntime' ? document.namespace : undefined);
    if (!runtime) throw missingPart(document, kind, name);

    const [jobSet, groupPolicy] = ['template', 'podGroupPolicy'].map((key) => runtime.root.at('spec', key));
    const jobs = boundedItems(runtime, jobSet!.at('spec', 'replicatedJobs'));
    const { warnings, notEvaluated } = jobSetNotes(runtime, jobSet!.at('spec'), jobs);
    const patches = patchesOf(document);
    const marks = [...patches.jobSetMarks, ...marksOf(jobSet!)];
    const trainer = new Trainer(spec.at('trainer'), runtime);
    const podSets = jobs.map((job): FoundPodSet => {
      const podSet = replicatedJob(job, trainer.countOf(job), document.name);
      const own = patches.byJob.get(podSet.name) ?? [];
      return {
        ...podSet,
        ...volcanoTopology(groupPolicy!.at('volcano', 'networkTopology')),
        marks: [...own.flatMap(({ jobMarks }) => jobMarks), ...podSet.marks!, ...marks],
        getsPorts: true,
        complete(pod) {
          applyPatches(pod, own);
          trainer.giveResources(job, pod);
        },
      };
    });
    const strays = [...patches.byJob.keys()].filter((job) => !podSets.some(({ name }) => name === job));
    return {
      podSets,
      parts: [runtime],
      alsoCheck: [{ document: runtime, shape: RUNTIME }],
      cohesion: 'gang',
      warnings: [
        suspended(document, spec.at('suspend')),
        ...trainer
          .unusedFields(jobs)
          .map((field) => `${document.titleOf(field)} applies to no job of the runtime`),
        strays.length > 0 && `${document.title} patches jobs that its runtime lacks: ${strays.join(', ')}`,
        ...warnings,
      ],
      notEvaluated: [...notEvaluated, groupPolicy!.isSet && "gang: the runtime's podGroupPolicy"],
    };
  },
};

/** What `spec.trainer` does to the runtime's jobs. */
class Trainer {
  private readonly policy: Field;
  private readonly launcherIsNode: boolean;

  constructor(
    private readonly trainer: Field,
    private readonly runtime: ManifestDocument,
  ) {
    this.policy = runtime.root.at('spec', 'mlPolicy');
    this.launcherIsNode = this.policy.at('mpi', 'runLauncherAsNode').isTrue;
  }

  /** The controller sets a job's completions to its parallelism, and runs one Job of each step. */
  countOf(job: Field): Count {
    const jobs = stepOf(job) ? ONE_POD : countAt(job.at('replicas'));
    return productOf(this.runtime, jobs, this.parallelismOf(job));
  }

  giveResources(job: Field, pod: PodDraft): void {
    const container = this.containerIn(job);
    if (container < 0) return;
    for (const part of ['requests', 'limits']) {
      pod.merge(
        ['spec', 'containers', container, 'resources', part],
        this.trainer.at('resourcesPerNode', part),
      );
    }
  }

  unusedFields(jobs: Field[]): Field[] {
    return [
      ...(jobs.some((job) => this.takesNumNodes(job)) ? [] : [this.trainer.at('numNodes')]),
      ...(jobs.some((job) => this.containerIn(job) >= 0) ? [] : [this.trainer.at('resourcesPerNode')]),
    ].filter(({ isSet }) => isSet);
  }

  private parallelismOf(job: Field): Count {
    if (this.trainer.at('numNodes').isSet && this.takesNumNodes(job)) {
      const nodes = countAt(this.trainer.at('numNodes'));
      return this.launcherIsNode ? { ...nodes, pods: Math.max(nodes.pods - 1, 1) } : nodes;
    }
    const isTrainer = stepOf(job) === 'trainer' && this.policy.isSet;
    return countAt(isTrainer ? this.policy.at('numNodes') : job.at('template', 'spec', 'parallelism'));
  }

  /** Under MPI, the trainer step is the launcher. */
  private takesNumNodes(job: Field): boolean {
    return this.policy.at('mpi').isSet ? job.at('name').text === NODE : stepOf(job) === 'trainer';
  }

  /** The index of the container that gets `resourcesPerNode`, or -1. */
  private containerIn(job: Field): number {
    if (stepOf(job) !== 'trainer' && !(this.launcherIsNode && job.at('name').text === NODE)) return -1;
    const containers = job.at('template', 'spec', 'template', 'spec', 'containers');
    return containers.length > MAX_CONTAINERS ? -1 : containers.indexOfName(NODE);
  }
}

function stepOf(job: Field): string | undefined {
  return job.at('template', 'metadata', 'labels', STEP_LABEL).text;
}

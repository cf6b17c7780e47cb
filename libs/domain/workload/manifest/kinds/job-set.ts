import { JOB_SPEC } from '../built-in-kinds.js';
import { type Count, countAt, jobCount, productOf } from '../counts.js';
import type { ManifestDocument } from '../documents.js';
import type { Field } from '../field.js';
import { boundedItems, type FoundPodSet, type Notes, type Reader } from '../reader.js';
import { objectWith, shape, templateOf } from '../shapes.js';
import { marksOf } from '../signs.js';
import { startsInOrder, suspended } from './notes.js';

const PREFIX = 'jobset.sigs.k8s.io';

const MADE_UP_LABELS = Object.fromEntries(
  [
    ...['job-global-index', 'job-index', 'job-key', 'jobset-uid'].map((name) => `${PREFIX}/${name}`),
    'batch.kubernetes.io/job-name',
    'job-name',
  ].map((key) => [key, undefined]),
);

export const JOB_SET_SPEC = shape({
  nested: {
    replicatedJobs: shape({
      nested: { template: templateOf(JOB_SPEC) },
      scheduling: 'replicas',
      other: 'dependsOn groupName name',
    }),
  },
  scheduling: 'volumeClaimPolicies',
  other:
    'coordinator failurePolicy managedBy network startupPolicy successPolicy suspend ttlSecondsAfterFinished',
});

export const JOB_SET: Reader = {
  shape: objectWith({ spec: JOB_SET_SPEC }),
  read(document) {
    const spec = document.root.at('spec');
    const jobs = boundedItems(document, spec.at('replicatedJobs'));
    return {
      podSets: jobs.map((job) => {
        const count = productOf(document, countAt(job.at('replicas')), jobCount(job.at('template', 'spec')));
        return replicatedJob(job, count, document.name);
      }),
      cohesion: 'gang',
      ...jobSetNotes(document, spec, jobs),
    };
  },
};

/** Kueue takes all the Jobs of a replicated job as one pod set too. */
export function replicatedJob(job: Field, count: Count, jobSetName?: string): FoundPodSet {
  const name = job.at('name').text;
  return {
    name,
    count,
    template: job.at('template', 'spec', 'template'),
    marks: marksOf(job.at('template')),
    roleLabels: name ? { [`${PREFIX}/replicatedjob-name`]: name } : {},
    instanceLabels: {
      ...MADE_UP_LABELS,
      [`${PREFIX}/jobset-name`]: jobSetName,
      [`${PREFIX}/group-name`]: job.at('groupName').text ?? 'default',
    },
  };
}

export function jobSetNotes(
  document: ManifestDocument,
  spec: Field,
  jobs: Field[],
): { warnings: Notes; notEvaluated: Notes } {
  const policy = spec.at('startupPolicy', 'startupPolicyOrder');
  const order =
    policy.text === 'InOrder' ? policy : jobs.map((job) => job.at('dependsOn')).find(({ length }) => length);
  return {
    warnings: [suspended(document, spec.at('suspend')), order && startsInOrder(document, order)],
    notEvaluated: [
      spec.at('volumeClaimPolicies').length > 0 &&
        "the JobSet's volumeClaimPolicies: their topology, capacity and attach limits",
    ],
  };
}

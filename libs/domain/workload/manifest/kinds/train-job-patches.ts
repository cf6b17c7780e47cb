// A TrainJob's changes to its runtime's pods. Three releases of the Trainer have each had a field for them.
import { getOrCreate } from '../../../lookup.js';
import type { ManifestDocument } from '../documents.js';
import type { Field } from '../field.js';
import type { PodDraft } from '../pod-draft.js';
import { boundedItems } from '../reader.js';
import { AFFINITY, METADATA, shape, templateOf, TOLERATION } from '../shapes.js';
import { marksOf } from '../signs.js';

/** A patch cannot change what a container requests. */
const CONTAINER = shape({ other: 'env name securityContext volumeMounts' });

const POD_SPEC_FIELDS = {
  nested: { affinity: AFFINITY, tolerations: TOLERATION, containers: CONTAINER, initContainers: CONTAINER },
  scheduling: 'nodeSelector schedulingGates volumes',
  other: 'imagePullSecrets securityContext serviceAccountName terminationGracePeriodSeconds',
};

const POD_SPEC = shape(POD_SPEC_FIELDS);

const REPLICATED_JOB = shape({
  nested: { template: templateOf(shape({ nested: { template: templateOf(POD_SPEC) } })) },
  other: 'name',
});

export const PATCH_SHAPES = {
  runtimePatches: shape({
    nested: {
      trainingRuntimeSpec: shape({
        nested: { template: templateOf(shape({ nested: { replicatedJobs: REPLICATED_JOB } })) },
      }),
    },
    other: 'manager time',
  }),
  podTemplateOverrides: shape({ nested: { metadata: METADATA, spec: POD_SPEC }, scheduling: 'targetJobs' }),
  podSpecOverrides: shape({ ...POD_SPEC_FIELDS, other: `targetJobs ${POD_SPEC_FIELDS.other}` }),
};

interface Patch {
  metadata: Field;
  spec: Field;
  jobMarks: Field[];
}

interface Patches {
  /** In the order in which they apply. */
  byJob: Map<string | undefined, Patch[]>;
  jobSetMarks: Field[];
}

export function patchesOf(document: ManifestDocument): Patches {
  const spec = document.root.at('spec');
  const itemsOf = (list: Field): Field[] => boundedItems(document, list, 'patches in one list');
  const patches: Patches = { byJob: new Map(), jobSetMarks: [spec.at('labels'), spec.at('annotations')] };
  const add = (job: Field, patch: Patch): void =>
    void getOrCreate(patches.byJob, job.at('name').text, () => []).push(patch);

  for (const override of [
    ...itemsOf(spec.at('podSpecOverrides')),
    ...itemsOf(spec.at('podTemplateOverrides')),
  ]) {
    const podSpec = override.has('spec') ? override.at('spec') : override;
    for (const job of itemsOf(override.at('targetJobs'))) {
      add(job, { metadata: override.at('metadata'), spec: podSpec, jobMarks: [] });
    }
  }
  for (const patch of itemsOf(spec.at('runtimePatches'))) {
    const jobSet = patch.at('trainingRuntimeSpec', 'template');
    patches.jobSetMarks.unshift(...marksOf(jobSet));
    for (const job of itemsOf(jobSet.at('spec', 'replicatedJobs'))) {
      const pod = job.at('template', 'spec', 'template');
      add(job, { metadata: pod.at('metadata'), spec: pod.at('spec'), jobMarks: marksOf(job.at('template')) });
    }
  }
  return patches;
}

/** As a strategic merge patch does: maps merge, volumes and gates merge by name, and other lists are replaced. */
export function applyPatches(pod: PodDraft, patches: readonly Patch[]): void {
  for (const { metadata, spec } of patches) {
    for (const key of ['labels', 'annotations']) pod.merge(['metadata', key], metadata.at(key));
    for (const key of ['volumes', 'schedulingGates']) pod.add(['spec', key], spec.at(key));
    for (const [key, rules] of spec.at('affinity').entries()) pod.merge(['spec', 'affinity', key], rules);
    pod.merge(['spec', 'nodeSelector'], spec.at('nodeSelector'));
    pod.set(['spec', 'tolerations'], spec.at('tolerations'));
  }
}

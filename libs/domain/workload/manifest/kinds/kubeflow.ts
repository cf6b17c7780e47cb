// The jobs of Kubeflow's training operator, and MPIJob. Each has a map of roles, with a count and a template.
import { InvalidInput } from '../../../invalid-input.js';
import { countAt } from '../counts.js';
import type { ManifestDocument } from '../documents.js';
import type { Field } from '../field.js';
import { type FoundPodSet, MAX_POD_SETS, type Notes, type Reader, tooMany } from '../reader.js';
import { mapOf, objectWith, POD_TEMPLATE, shape } from '../shapes.js';
import { queued, scales, startsInOrder, startsWithFewer, suspended } from './notes.js';

const PREFIX = 'training.kubeflow.org';

const REPLICA_SPEC = shape({
  nested: { template: POD_TEMPLATE },
  scheduling: 'replicas',
  other: 'restartPolicy',
});

/** What a kind adds to the pod set of a role, which is in lower case. */
type Particulars = (role: string, replicaSpec: Field, job: Job) => Partial<FoundPodSet>;

interface Job {
  document: ManifestDocument;
  roles: string[];
}

/** Without `known`, a role may have any name. */
function kubeflowJob(mapName: string, known?: string[], particulars?: Particulars): Reader {
  const spec = shape({
    nested: { [mapName]: mapOf(REPLICA_SPEC) },
    unchecked: `activeDeadlineSeconds backoffLimit cleanPodPolicy elasticPolicy enableDynamicWorker jobMode
      launcherCreationPolicy mainContainer mpiImplementation nprocPerNode runLauncherAsWorker runPolicy
      slotsPerWorker sshAuthMountPath successPolicy ttlSecondsAfterFinished`,
  });
  return {
    shape: objectWith({ spec }),
    read(document) {
      const replicaSpecs = replicaSpecsOf(document, mapName, known);
      const job = { document, roles: replicaSpecs.map(([role]) => role) };
      const podSets = replicaSpecs.map(([role, replicaSpec]): FoundPodSet => ({
        name: role,
        count: countAt(replicaSpec.at('replicas')),
        template: replicaSpec.at('template'),
        roleLabels: { [`${PREFIX}/replica-type`]: role },
        instanceLabels: {
          [`${PREFIX}/job-name`]: document.name,
          [`${PREFIX}/job-role`]: undefined,
          [`${PREFIX}/operator-name`]: undefined,
          [`${PREFIX}/replica-index`]: undefined,
        },
        getsPorts: true,
        ...particulars?.(role, replicaSpec, job),
      }));
      const policy = document.root.at('spec', 'runPolicy', 'schedulingPolicy');
      return {
        podSets,
        cohesion: 'gang',
        warnings: warningsOf(document, policy, podSets),
        notEvaluated: [
          queued(policy.at('queue')),
          policy.at('minResources').isSet && "gang: the schedulingPolicy's minResources",
          policy.at('priorityClass').isSet && "gang: the schedulingPolicy's priorityClass",
        ],
      };
    },
  };
}

/** The operator reads a role's name in any case. */
function replicaSpecsOf(document: ManifestDocument, mapName: string, known?: string[]): [string, Field][] {
  const entries = document.root.at('spec', mapName).entries();
  if (entries.length > MAX_POD_SETS) throw tooMany(document);
  return entries
    .filter(([, replicaSpec]) => replicaSpec.isSet)
    .map(([name, replicaSpec]) => {
      const role = name.toLowerCase();
      if (!known || known.some((each) => each.toLowerCase() === role)) return [role, replicaSpec];
      throw new InvalidInput(`${document.titleOf(replicaSpec)} is not one of the roles ${known.join(', ')}`);
    });
}

function warningsOf(document: ManifestDocument, schedulingPolicy: Field, podSets: FoundPodSet[]): Notes {
  const spec = document.root.at('spec');
  const [elastic, order] = [spec.at('elasticPolicy'), spec.at('launcherCreationPolicy')];
  const pods = podSets.reduce((sum, { count }) => sum + count.pods, 0);
  return [
    suspended(document, spec.at('runPolicy', 'suspend')),
    startsWithFewer(document, schedulingPolicy.at('minAvailable'), pods),
    elastic.isSet && scales(document, elastic, "the workers' replicas are"),
    order.text === 'WaitForWorkersReady' && startsInOrder(document, order),
  ];
}

const pytorch: Particulars = (role, _replicaSpec, { roles }) =>
  role === 'worker' && roles.includes('master')
    ? { initContainer: { name: 'init-pytorch', requests: { cpu: '50m', memory: '10Mi' } } }
    : {};

const KUBECTL_DELIVERY = {
  name: 'kubectl-delivery',
  requests: { cpu: '100m', memory: '512Mi', 'ephemeral-storage': '5Gi' },
};

/** The training operator runs v1, and the MPI operator v2beta1. */
const mpi: Particulars = (role, replicaSpec, { document }) => ({
  count: countAt(replicaSpec.at('replicas'), role === 'worker' ? 0 : 1),
  getsPorts: false,
  ...(document.root.at('apiVersion').text === 'kubeflow.org/v1'
    ? { initContainer: role === 'launcher' ? KUBECTL_DELIVERY : undefined }
    : { roleLabels: { [`${PREFIX}/job-role`]: role } }),
});

export const JAX_JOB = kubeflowJob('jaxReplicaSpecs', ['Worker']);
export const MPI_JOB = kubeflowJob('mpiReplicaSpecs', ['Launcher', 'Worker'], mpi);
export const MX_JOB = kubeflowJob('mxReplicaSpecs');
export const PADDLE_JOB = kubeflowJob('paddleReplicaSpecs', ['Master', 'Worker']);
export const PYTORCH_JOB = kubeflowJob('pytorchReplicaSpecs', ['Master', 'Worker'], pytorch);
export const TF_JOB = kubeflowJob('tfReplicaSpecs');
export const XGBOOST_JOB = kubeflowJob('xgbReplicaSpecs', ['Master', 'Worker']);

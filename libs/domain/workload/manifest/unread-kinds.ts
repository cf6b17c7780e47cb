// Kinds that decide what runs or where, and that no reader understands. Many of them name no container.
import type { ManifestDocument } from './documents.js';

/** Kinds by API group. */
type KindTable = Record<string, string[]>;

const WORKLOADS: KindTable = {
  'argoproj.io': ['CronWorkflow', 'Experiment', 'Workflow'],
  'batch.volcano.sh': ['CronJob'],
  'flink.apache.org': ['FlinkDeployment'],
  'flow.volcano.sh': ['JobFlow'],
  'jobset.x-k8s.io': ['JobSet'],
  'kubeflow.org': ['JAXJob', 'MPIJob', 'MXJob', 'PaddleJob', 'PyTorchJob', 'TFJob', 'XGBoostJob'],
  'kubevirt.io': ['VirtualMachine', 'VirtualMachineInstance', 'VirtualMachineInstanceReplicaSet'],
  'kueue.x-k8s.io': ['Workload'],
  'leaderworkerset.x-k8s.io': ['LeaderWorkerSet'],
  'pool.kubevirt.io': ['VirtualMachinePool'],
  'ray.io': ['RayCluster', 'RayCronJob', 'RayJob', 'RayService'],
  'serving.kserve.io': ['InferenceGraph', 'InferenceService', 'LLMInferenceService'],
  'serving.kubeflow.org': ['InferenceService'],
  'sparkoperator.k8s.io': ['ScheduledSparkApplication', 'SparkApplication', 'SparkConnect'],
  'tekton.dev': ['PipelineRun', 'TaskRun'],
  'trainer.kubeflow.org': ['TrainJob'],
  'workload.codeflare.dev': ['AppWrapper'],
};

const POLICIES: KindTable = {
  'apps.open-cluster-management.io': ['PlacementRule'],
  'cluster.open-cluster-management.io': ['Placement'],
  'placement.kubernetes-fleet.io': ['ClusterResourcePlacement', 'ResourcePlacement'],
  'policy.karmada.io': [
    'ClusterOverridePolicy',
    'ClusterPropagationPolicy',
    'OverridePolicy',
    'PropagationPolicy',
  ],
};

/** Without an apiVersion, the kind alone decides. */
function matcherOf(table: KindTable): (document: ManifestDocument) => boolean {
  const names = new Set(
    Object.entries(table).flatMap(([group, kinds]) =>
      kinds.flatMap((kind) => [`${group}/${kind}`, `/${kind}`]),
    ),
  );
  return ({ group, kind }) => names.has(`${group}/${kind}`);
}

export const isUnreadWorkload = matcherOf(WORKLOADS);

/** KubeFleet's are among them: a placement takes its policy in a field of its own, never with the workload. */
export const isPlacementPolicy = matcherOf(POLICIES);

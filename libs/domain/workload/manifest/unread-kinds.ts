// Kinds that decide what runs or where, and that no reader understands. Many of them name no container.
import type { ManifestDocument } from './documents.js';

/** Kinds by API group. */
type KindTable = Record<string, string[]>;

const WORKLOADS: KindTable = {
  'argoproj.io': ['CronWorkflow', 'Experiment', 'Workflow'],
  'flink.apache.org': ['FlinkDeployment'],
  'flow.volcano.sh': ['JobFlow'],
  'kubevirt.io': ['VirtualMachine', 'VirtualMachineInstance', 'VirtualMachineInstanceReplicaSet'],
  'pool.kubevirt.io': ['VirtualMachinePool'],
  'serving.kserve.io': ['InferenceGraph', 'InferenceService', 'LLMInferenceService'],
  'serving.kubeflow.org': ['InferenceService'],
  'sparkoperator.k8s.io': ['SparkConnect'],
  'tekton.dev': ['PipelineRun', 'TaskRun'],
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

const CLUSTER_RULES: KindTable = {
  '': ['LimitRange', 'ResourceQuota'],
};

const SCALERS: KindTable = {
  autoscaling: ['HorizontalPodAutoscaler'],
  'autoscaling.k8s.io': ['VerticalPodAutoscaler'],
  'keda.sh': ['ScaledObject'],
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

/** A fit goes by the ones that each cluster has. */
export const isClusterRule = matcherOf(CLUSTER_RULES);

export const isScaler = matcherOf(SCALERS);

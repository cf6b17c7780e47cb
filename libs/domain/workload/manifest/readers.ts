// To read another kind, write a Reader in kinds/, list it here, and take the kind off the list in unread-kinds.ts.
import { BUILT_IN_KINDS, POD } from './built-in-kinds.js';
import { ARGO_ROLLOUT, KNATIVE_SERVICE, POD_SETS } from './custom-kinds.js';
import type { ManifestDocument } from './documents.js';
import { GENERIC_KIND } from './generic-kind.js';
import { appWrapper } from './kinds/app-wrapper.js';
import { JOB_SET } from './kinds/job-set.js';
import * as kubeflow from './kinds/kubeflow.js';
import { KUEUE_WORKLOAD } from './kinds/kueue.js';
import { LEADER_WORKER_SET } from './kinds/leader-worker-set.js';
import { RAY_CLUSTER, RAY_CRON_JOB, RAY_JOB, RAY_SERVICE } from './kinds/ray.js';
import { SCHEDULED_SPARK_APPLICATION, SPARK_APPLICATION } from './kinds/spark.js';
import { TRAIN_JOB } from './kinds/train-job.js';
import { VOLCANO_CRON_JOB, VOLCANO_JOB } from './kinds/volcano.js';
import type { Reader } from './reader.js';

/** By `GROUP/KIND`. One of these that has a fault does not fail a request for a single other workload beside it. */
const OPERATOR_KINDS: ReadonlyMap<string, Reader> = new Map([
  ['batch.volcano.sh/CronJob', VOLCANO_CRON_JOB],
  ['jobset.x-k8s.io/JobSet', JOB_SET],
  ['kubeflow.org/JAXJob', kubeflow.JAX_JOB],
  ['kubeflow.org/MPIJob', kubeflow.MPI_JOB],
  ['kubeflow.org/MXJob', kubeflow.MX_JOB],
  ['kubeflow.org/PaddleJob', kubeflow.PADDLE_JOB],
  ['kubeflow.org/PyTorchJob', kubeflow.PYTORCH_JOB],
  ['kubeflow.org/TFJob', kubeflow.TF_JOB],
  ['kubeflow.org/XGBoostJob', kubeflow.XGBOOST_JOB],
  ['kueue.x-k8s.io/Workload', KUEUE_WORKLOAD],
  ['leaderworkerset.x-k8s.io/LeaderWorkerSet', LEADER_WORKER_SET],
  ['ray.io/RayCluster', RAY_CLUSTER],
  ['ray.io/RayCronJob', RAY_CRON_JOB],
  ['ray.io/RayJob', RAY_JOB],
  ['ray.io/RayService', RAY_SERVICE],
  ['sparkoperator.k8s.io/ScheduledSparkApplication', SCHEDULED_SPARK_APPLICATION],
  ['sparkoperator.k8s.io/SparkApplication', SPARK_APPLICATION],
  ['trainer.kubeflow.org/TrainJob', TRAIN_JOB],
  ['workload.codeflare.dev/AppWrapper', appWrapper(readerOf)],
]);

const CUSTOM_KINDS: ReadonlyMap<string, Reader> = new Map([
  ...OPERATOR_KINDS,
  ['argoproj.io/Rollout', ARGO_ROLLOUT],
  ['batch.volcano.sh/Job', VOLCANO_JOB],
  ['serving.knative.dev/Configuration', KNATIVE_SERVICE],
  ['serving.knative.dev/Service', KNATIVE_SERVICE],
]);

const OPERATOR_KIND_NAMES = new Set([...OPERATOR_KINDS.keys()].map((key) => key.split('/')[1]));

export function readerOf({ root, kind, group, isBuiltIn }: ManifestDocument): Reader {
  if (kind !== undefined) {
    return (isBuiltIn ? BUILT_IN_KINDS.get(kind) : CUSTOM_KINDS.get(`${group}/${kind}`)) ?? GENERIC_KIND;
  }
  if (root.at('podSets').isSet) return POD_SETS;
  // Only without a kind is this a bare template: Prometheus, for one, lists extra containers in its own spec.
  return root.at('spec', 'containers').value === undefined ? GENERIC_KIND : POD;
}

export function isOperatorKind({ group, kind }: ManifestDocument): boolean {
  return OPERATOR_KINDS.has(`${group}/${kind}`);
}

/** Whether it would have a reader if it named its API group. */
export function lacksGroup({ group, kind }: ManifestDocument): boolean {
  return group === '' && OPERATOR_KIND_NAMES.has(kind);
}

import type { Snapshot } from '#contracts/snapshot.js';
import type { Blueprint } from './blueprints.js';
import { GPU_TAINT } from './sample-nodes.js';

/** What the blueprint's autoscaler would publish about the pools that have a `maxSize`. */
export function sampleAutoscalers({
  pools,
  autoscaler,
}: Blueprint): Pick<Snapshot, 'nodePools' | 'autoscalerStatus'> {
  const scaled = pools.filter(({ maxSize }) => maxSize !== undefined);
  const nodePools = scaled.map(({ name, cores, gpu, maxSize }) => ({
    metadata: { name },
    spec: {
      limits: { cpu: String(cores * maxSize!) },
      template: { metadata: { labels: { pool: name } }, spec: { taints: gpu && [GPU_TAINT] } },
    },
  }));
  const nodeGroups = scaled.map(({ name, size, maxSize }) => ({
    name,
    maxSize,
    target: size,
    registered: size,
  }));
  const metadata = { namespace: 'kube-system', name: 'cluster-autoscaler-status' };
  return {
    nodePools: { items: autoscaler === 'karpenter' ? nodePools : [] },
    autoscalerStatus: { items: autoscaler === 'cluster-autoscaler' ? [{ metadata, nodeGroups }] : [] },
  };
}

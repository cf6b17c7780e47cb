// A cluster's objects as `kubectl get -o json` prints them, taken the hub's way into what fit reads.
import { workloadSchema } from '#contracts/workload.js';
import type { Pod } from '#domain/kubernetes/objects.js';
import { ClusterReplica } from '#domain/replica/cluster-replica.js';
import { CAPABILITIES } from '#domain/snapshot/capabilities.js';
import { groupPods } from '#domain/snapshot/identical-pods.js';
import { descriptorOf, OBJECT_SECTIONS } from '#domain/snapshot/sections.js';
import { workloadOf } from '#domain/workload/workload.js';
import { contentsIn, MemoryCluster } from './replicas.js';

/** A kind with no object is not reported, but for pods, quotas and LimitRanges. */
export async function contentsOfDump(objects: object[]) {
  const sections = OBJECT_SECTIONS.flatMap((name): [string, object][] => {
    const items = objects.filter((each) => 'kind' in each && each.kind === descriptorOf(name).resource!.kind);
    if (name === 'pods') return [[name, { items: groupPods(items as Pod[]) }]];
    return items.length > 0 || name === 'resourceQuotas' || name === 'limitRanges' ? [[name, { items }]] : [];
  });
  const cluster = new MemoryCluster();
  cluster.push({ capabilities: CAPABILITIES, ...Object.fromEntries(sections) });
  return contentsIn(await cluster.catchUp(new ClusterReplica('api')));
}

export function workloadIn(manifests: unknown, request?: Parameters<typeof workloadOf>[1]) {
  return workloadOf(workloadSchema.parse(manifests), request);
}

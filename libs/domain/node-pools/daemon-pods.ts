import { ClusterState } from '../cluster/cluster-state.js';
import { labelOf, type NodeInfo } from '../cluster/node-info.js';
import { NO_NODE } from '../cluster/pod-counts.js';
import type { PodInfo } from '../cluster/pod-info.js';
import { Scratch } from '../fit/feasible-nodes.js';
import { byUrgency, requestOf } from '../fit/pod-request.js';
import { allowedNodes } from '../fit/suitable-nodes.js';

/** The DaemonSet and mirror pods that a new node starts with: its sibling's, or those that its template attracts. */
export function daemonPodsOn(shape: NodeInfo, cluster: ClusterState): PodInfo[] {
  const daemons = cluster.pods.perNode();
  if (shape.copyOf === undefined)
    return attractedBy(
      shape,
      daemons.map(({ pod }) => pod),
    );
  const sibling = cluster.nodes.find(shape.copyOf)!;
  const there = daemons.flatMap(({ pod, counts }) => Array<PodInfo>(counts.get(sibling) ?? 0).fill(pod));
  // A full sibling has no room for a DaemonSet's pod, and a new node does.
  const waiting = attractedBy(
    shape,
    daemons.flatMap(({ pod, counts }) => (counts.get(NO_NODE) && pod.unscheduled ? [pod] : [])),
  );
  // The pool's labels may have been edited since the sibling was made.
  const isNew = ([key, value]: [string, string]): boolean =>
    labelOf(shape, key) === value && labelOf(cluster.nodes.at(sibling)!, key) !== value;
  const drawn = attractedBy(
    shape,
    daemons.flatMap(({ pod }) =>
      Object.entries(pod.constraints?.nodeSelector ?? {}).some(isNew) ? [pod] : [],
    ),
  );
  return [
    ...there.filter(({ owner }) => owner!.kind === 'Node'),
    ...oneOfEachDaemonSet([...there, ...waiting, ...drawn]),
  ];
}

/** A DaemonSet's node affinity does not show in its pods, so only the node selector and tolerations are tested. */
function attractedBy(shape: NodeInfo, pods: readonly PodInfo[]): PodInfo[] {
  if (pods.length === 0) return [];
  const alone = new ClusterState();
  alone.addNode(shape);
  const scratch = new Scratch();
  return oneOfEachDaemonSet(pods).filter((pod) => allowedNodes(alone, requestOf(pod), scratch).length > 0);
}

/** During a rollout a DaemonSet has pods of two sizes, and the larger counts. */
function oneOfEachDaemonSet(pods: readonly PodInfo[]): PodInfo[] {
  const largest = new Map<string, PodInfo>();
  for (const pod of pods) {
    const key = `${pod.namespace}/${pod.owner!.name}`;
    const other = largest.get(key);
    if (pod.owner!.kind === 'DaemonSet' && (!other || byUrgency(pod, other) < 0)) largest.set(key, pod);
  }
  return [...largest.values()];
}

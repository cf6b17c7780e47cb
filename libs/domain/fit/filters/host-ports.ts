import { NO_NODE } from '../../cluster/pod-counts.js';
import type { ContainerPort } from '../../kubernetes/objects.js';
import type { Filter } from './filter.js';

const ANY_ADDRESS = '0.0.0.0';

export function portsClash(a: ContainerPort, b: ContainerPort): boolean {
  if (a.hostPort !== b.hostPort || (a.protocol || 'TCP') !== (b.protocol || 'TCP')) return false;
  const [first, second] = [a.hostIP || ANY_ADDRESS, b.hostIP || ANY_ADDRESS];
  return first === second || first === ANY_ADDRESS || second === ANY_ADDRESS;
}

type WithPorts = { readonly hostPorts: readonly ContainerPort[] };

export function sharesHostPort(a: WithPorts, b: WithPorts): boolean {
  return a.hostPorts.some((ours) => b.hostPorts.some((theirs) => portsClash(ours, theirs)));
}

const inUse = ({ hostPort }: ContainerPort): string => `host port ${hostPort} is in use`;

/** A node where a port is taken holds no replica, and any other holds one. */
export const hostPorts: Filter = ({ state, podSet, feasible }) => {
  const [first] = podSet.hostPorts;
  if (!first) return;
  for (const ours of podSet.hostPorts) {
    for (const { pod, counts } of state.pods.usingHostPort(ours.hostPort!)) {
      if (!pod.hostPorts.some((theirs) => portsClash(ours, theirs))) continue;
      const cause = feasible.cause(inUse(ours));
      for (const node of counts.keys()) if (node !== NO_NODE) feasible.cap(node, 0, cause);
    }
  }
  feasible.capAll(1, inUse(first));
};

export const onePerNode: Filter = ({ podSet, feasible }) => {
  if (podSet.isDaemon) feasible.capAll(1, 'a DaemonSet runs one pod on each node');
};

import { own } from '../lookup.js';
import type { PodInfo } from './pod-info.js';

/** A DaemonSet's pod, or the mirror of a static one. It comes and goes with its node. */
export function isPerNode({ owner }: PodInfo): boolean {
  return owner?.kind === 'DaemonSet' || owner?.kind === 'Node';
}

/** Such as `Deployment/web`. Undefined for a pod without a controller, and where the agent does not report owners. */
export function workloadNameOf({ owner, labels }: PodInfo): string | undefined {
  if (!owner) return undefined;
  const revision = `-${own(labels, 'pod-template-hash')}`;
  if (owner.kind === 'ReplicaSet' && owner.name.endsWith(revision))
    return `Deployment/${owner.name.slice(0, -revision.length)}`;
  return owner.name ? `${owner.kind}/${owner.name}` : owner.kind;
}

import type { Pod } from '../kubernetes/objects.js';
import { getOrCreate } from '../lookup.js';
import { claimsOf } from '../kubernetes/pod-claims.js';
import { isFinished } from '../kubernetes/pod-requests.js';
import type { OnCut } from '../kubernetes/trim-fields.js';
import { trimPod } from '../kubernetes/trim.js';

/** Stands for the node of a pod that has none yet. */
export const UNBOUND = '';

/** Identical pods, written once. */
export interface IdenticalPods extends Pod {
  /** The sender's name for the group, by which later changes refer to it. */
  id?: string;
  /** How many there are on each node. */
  counts: [nodeName: string, count: number][];
  /** The claims of each pod that has any. They are no part of what makes pods identical. */
  claims?: [nodeName: string, ...claimNames: string[]][];
}

export function trimIdenticalPods(pods: IdenticalPods, onCut?: OnCut): IdenticalPods {
  const { counts, claims }: Pick<IdenticalPods, 'counts' | 'claims'> = isFinished(pods)
    ? { counts: [] }
    : pods;
  return { id: pods.id, ...trimPod(pods, onCut), counts, claims };
}

/** A change lists only the nodes whose pods changed, with all the claims on those. */
export function mergeCounts(before: IdenticalPods, changed: IdenticalPods): IdenticalPods {
  const counts = [...new Map([...before.counts, ...changed.counts])];
  const listed = new Set(changed.counts.map(([nodeName]) => nodeName));
  const claims = [
    ...(before.claims ?? []).filter(([nodeName]) => !listed.has(nodeName)),
    ...(changed.claims ?? []),
  ];
  return {
    ...changed,
    counts: counts.filter(([, count]) => count > 0),
    claims: claims.length > 0 ? claims : undefined,
  };
}

interface Group extends Pick<IdenticalPods, 'claims'> {
  shape: Pod;
  counts: Map<string, number>;
}

/** Folds pods into groups one at a time, so that the pods themselves need not be kept. */
export class PodGrouper {
  private readonly byShape = new Map<string, Group>();

  add(pod: Pod, onCut?: OnCut): void {
    if (isFinished(pod)) return;
    const shape = trimPod(pod, onCut);
    const group = getOrCreate(this.byShape, JSON.stringify(shape), (): Group => ({
      shape,
      counts: new Map<string, number>(),
    }));
    const nodeName = pod.spec?.nodeName ?? UNBOUND;
    group.counts.set(nodeName, (group.counts.get(nodeName) ?? 0) + 1);
    const claims = claimsOf(pod);
    if (claims) (group.claims ??= []).push([nodeName, ...claims]);
  }

  groups(): IdenticalPods[] {
    return Array.from(this.byShape.values(), ({ shape, counts, claims }) => ({
      ...shape,
      counts: [...counts],
      ...(claims && { claims }),
    }));
  }
}

export function groupPods(pods: Iterable<Pod>): IdenticalPods[] {
  const grouper = new PodGrouper();
  for (const pod of pods) grouper.add(pod);
  return grouper.groups();
}

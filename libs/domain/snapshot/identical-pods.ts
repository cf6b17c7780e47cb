import type { Pod } from '../kubernetes/objects.js';
import { getOrCreate } from '../lookup.js';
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
}

export function trimIdenticalPods(pods: IdenticalPods, onCut?: OnCut): IdenticalPods {
  return { id: pods.id, ...trimPod(pods, onCut), counts: isFinished(pods) ? [] : pods.counts };
}

/** A change lists only the nodes whose count changed. */
export function mergeCounts(before: IdenticalPods, changed: IdenticalPods): IdenticalPods {
  const counts = [...new Map([...before.counts, ...changed.counts])];
  return { ...changed, counts: counts.filter(([, count]) => count > 0) };
}

/** Folds pods into groups one at a time, so that the pods themselves need not be kept. */
export class PodGrouper {
  private readonly byShape = new Map<string, { shape: Pod; counts: Map<string, number> }>();

  add(pod: Pod, onCut?: OnCut): void {
    if (isFinished(pod)) return;
    const shape = trimPod(pod, onCut);
    const { counts } = getOrCreate(this.byShape, JSON.stringify(shape), () => ({
      shape,
      counts: new Map<string, number>(),
    }));
    const nodeName = pod.spec?.nodeName ?? UNBOUND;
    counts.set(nodeName, (counts.get(nodeName) ?? 0) + 1);
  }

  groups(): IdenticalPods[] {
    return Array.from(this.byShape.values(), ({ shape, counts }) => ({ ...shape, counts: [...counts] }));
  }
}

export function groupPods(pods: Iterable<Pod>): IdenticalPods[] {
  const grouper = new PodGrouper();
  for (const pod of pods) grouper.add(pod);
  return grouper.groups();
}

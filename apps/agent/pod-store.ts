import type { Pod } from '#domain/kubernetes/objects.js';
import { getOrCreate } from '#domain/lookup.js';
import { describePod } from '#domain/snapshot/cut-warnings.js';
import { type IdenticalPods, UNBOUND } from '#domain/snapshot/identical-pods.js';
import { isFinished } from '#domain/kubernetes/pod-requests.js';
import { trimPod } from '#domain/kubernetes/trim.js';
import type { StoredPod } from '#kube/core-messages.js';
import { SectionStore } from './section-store.js';

/** Nodes come and go, so the table of their names is emptied now and then. */
const MAX_SHARED_NODE_NAMES = 50_000;

interface Group {
  id: string;
  /** The trimmed pod, as JSON. */
  shape: string;
  placements: Map<string, Placement>;
}

/** The pods of one group on one node. */
interface Placement {
  group: Group;
  nodeName: string;
  count: number;
}

/** The pods section. Of each pod it keeps only the name, and which group and node it counts for. */
export class PodStore extends SectionStore<StoredPod, IdenticalPods, Placement> {
  private readonly pods = new Map<string, Placement>();
  private readonly groups = new Map<string, Group>();
  private readonly nodeNames = new Map<string, string>();
  private groupsMade = 0;
  private latest?: { template: Pod; shape: string; cuts: string[] };

  get size(): number {
    return this.pods.size;
  }

  put(pod: StoredPod): boolean {
    const { template = pod } = pod;
    if (isFinished(template)) return this.delete(pod);
    const key = keyOf(pod);
    const before = this.pods.get(key);
    if (this.latest?.template !== template) {
      const cuts: string[] = [];
      this.latest = { template, shape: JSON.stringify(trimPod(template, (what) => cuts.push(what))), cuts };
    }
    this.noteCuts(key, this.latest.cuts, () => describePod(template, pod.spec?.nodeName));
    const placement = this.placementOf(this.latest.shape, pod.spec?.nodeName ?? UNBOUND);
    if (placement === before) return false;
    this.pods.set(key, placement);
    placement.count++;
    this.touch(placement);
    if (before) this.leave(before);
    return true;
  }

  delete(pod: StoredPod): boolean {
    const key = keyOf(pod);
    const placement = this.pods.get(key);
    if (!placement) return false;
    this.pods.delete(key);
    this.cuts.delete(key);
    this.leave(placement);
    return true;
  }

  protected *items(): Iterable<IdenticalPods> {
    for (const group of this.groups.values()) yield written(group, group.placements.keys());
  }

  protected changes(placements: Iterable<Placement>): { changed: IdenticalPods[]; removed: string[] } {
    const nodesByGroup = new Map<Group, Set<string>>();
    for (const { group, nodeName } of placements) {
      getOrCreate(nodesByGroup, group, () => new Set<string>()).add(nodeName);
    }
    const changed: IdenticalPods[] = [];
    const removed: string[] = [];
    for (const [group, nodeNames] of nodesByGroup) {
      if (group.placements.size > 0) changed.push(written(group, nodeNames));
      else removed.push(group.id);
    }
    return { changed, removed };
  }

  private placementOf(shape: string, node: string): Placement {
    const group = getOrCreate(this.groups, shape, () => ({
      id: (this.groupsMade++).toString(36),
      shape,
      placements: new Map<string, Placement>(),
    }));
    if (this.nodeNames.size > MAX_SHARED_NODE_NAMES) this.nodeNames.clear();
    const nodeName = getOrCreate(this.nodeNames, node, () => node);
    return getOrCreate(group.placements, nodeName, () => ({ group, nodeName, count: 0 }));
  }

  private leave(placement: Placement): void {
    const { group, nodeName } = placement;
    if (--placement.count === 0) group.placements.delete(nodeName);
    if (group.placements.size === 0) this.groups.delete(group.shape);
    this.touch(placement);
  }
}

/** Joined, since `+` would give a string that keeps both of its parts alive. */
function keyOf({ metadata }: StoredPod): string {
  return [metadata.namespace, metadata.name].join('/');
}

function written({ id, shape, placements }: Group, nodeNames: Iterable<string>): IdenticalPods {
  return {
    ...(JSON.parse(shape) as Pod),
    id,
    counts: Array.from(nodeNames, (name) => [name, placements.get(name)?.count ?? 0]),
  };
}

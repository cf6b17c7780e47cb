import type { FileExtent } from './dump-reader.js';

const ADVICE = 'it may hold several clusters, or one at several times. Name the files or the folder of one';

/** A folder or archive should be one cluster at one time. Two dumps in it would add up to a cluster that never was. */
export class Overlaps {
  private readonly nodeUids = new Map<string, string | undefined>();
  /** The nodes of each list, and of each folder that has a file for each node. */
  private readonly nodeSources = new Map<string, Set<string>>();
  private readonly podLists = new Map<string, { path: string; checksum: number }>();
  private differingPods?: string;

  add({ nodes, pods, lists }: FileExtent, path: string): void {
    const source = lists > 0 || nodes.size > 1 ? path : (/^(.*\/)?nodes\//.exec(path)?.[0] ?? 'single files');
    for (const { name, uid } of nodes.values()) {
      const earlier = this.nodeUids.get(name);
      if (earlier && uid && earlier !== uid)
        throw new Error(`has two different nodes called ${name}: ${ADVICE}`);
      this.nodeUids.set(name, earlier ?? uid);
      this.nodeSources.set(source, (this.nodeSources.get(source) ?? new Set<string>()).add(name));
    }
    if (lists === 0) return;
    for (const [namespace, checksum] of pods) {
      const first = this.podLists.get(namespace);
      if (!first) this.podLists.set(namespace, { path, checksum });
      else if (first.checksum !== checksum) {
        this.differingPods ??= `${first.path} and ${path} list different pods in ${namespace}, and all are counted`;
      }
    }
  }

  /** Throws if the nodes disagree. Pods come and go while a dump is made, so for them it gives a warning. */
  check(): string | undefined {
    const sources = [...this.nodeSources];
    if (sources.length > 0 && !sources.some(([, names]) => names.size === this.nodeUids.size)) {
      const [first, second] = sources.map(([source]) => source);
      throw new Error(`has lists of different nodes, such as ${first} and ${second}: ${ADVICE}`);
    }
    return this.differingPods && `${this.differingPods}: ${ADVICE}`;
  }
}

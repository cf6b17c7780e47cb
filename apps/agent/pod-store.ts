import { hash } from 'node:crypto';
import type { Pod } from '#domain/kubernetes/objects.js';
import { claimsOf } from '#domain/kubernetes/pod-claims.js';
import { isFinished } from '#domain/kubernetes/pod-requests.js';
import { trimPod } from '#domain/kubernetes/trim.js';
import { getOrCreate } from '#domain/lookup.js';
import { describePod } from '#domain/snapshot/cut-warnings.js';
import { type IdenticalPods, UNBOUND } from '#domain/snapshot/identical-pods.js';
import type { StoredPod } from '#kube/core-messages.js';
import { CompressedTexts, type TextOwner } from './compressed-texts.js';
import { SectionStore } from './section-store.js';

/** Nodes come and go, so the table of their names is emptied now and then. */
const MAX_SHARED_NODE_NAMES = 50_000;

/** Identical pods. Its text is the trimmed pod as JSON. */
class Group implements TextOwner {
  block: TextOwner['block'];
  position = 0;
  /** Most groups in a batch cluster are on one node, and a Map for each would double the agent's memory. */
  private nodes?: PodsOnNode | Map<string, PodsOnNode>;

  constructor(
    readonly serial: number,
    readonly textHash: string,
  ) {}

  get id(): string {
    return this.serial.toString(36);
  }

  get isEmpty(): boolean {
    return this.nodes instanceof Map ? this.nodes.size === 0 : !this.nodes;
  }

  all(): Iterable<PodsOnNode> {
    return this.nodes instanceof Map ? this.nodes.values() : this.nodes ? [this.nodes] : [];
  }

  on(nodeName: string): PodsOnNode | undefined {
    if (this.nodes instanceof Map) return this.nodes.get(nodeName);
    return this.nodes?.nodeName === nodeName ? this.nodes : undefined;
  }

  addNode(nodeName: string): PodsOnNode {
    const added = { group: this, nodeName, count: 0 };
    if (!this.nodes) return (this.nodes = added);
    if (!(this.nodes instanceof Map)) this.nodes = new Map([[this.nodes.nodeName, this.nodes]]);
    this.nodes.set(nodeName, added);
    return added;
  }

  removeNode(nodeName: string): void {
    if (this.nodes instanceof Map) this.nodes.delete(nodeName);
    else this.nodes = undefined;
  }
}

/** The pods of one group on one node. */
interface PodsOnNode {
  group: Group;
  nodeName: string;
  count: number;
}

/** The pods section. Of each pod it keeps only the name, its claims, and which group and node it counts for. */
export class PodStore extends SectionStore<StoredPod, IdenticalPods, PodsOnNode> {
  private readonly pods = new Map<string, PodsOnNode>();
  /** By the hash of their text. */
  private readonly groups = new Map<string, Group>();
  private readonly texts = new CompressedTexts<Group>();
  /** By pod, for those that have claims: an entry of `IdenticalPods.claims`, as JSON. */
  private readonly claims = new Map<PodsOnNode, Map<string, string>>();
  private readonly nodeNames = new Map<string, string>();
  private groupsMade = 0;
  /** Replicas are listed in a row, so this often serves the next pod too. */
  private latest?: { template: Pod; group: Group; cuts: string[] };

  get size(): number {
    return this.pods.size;
  }

  put(pod: StoredPod): boolean {
    const { template = pod } = pod;
    if (isFinished(template)) return this.delete(pod);
    if (this.latest?.template !== template || this.latest.group.isEmpty) {
      const cuts: string[] = [];
      const trimmed = trimPod(template, (what) => cuts.push(what));
      this.latest = { template, group: this.groupOf(JSON.stringify(trimmed)), cuts };
    }
    const { group, cuts } = this.latest;
    const key = keyOf(pod);
    const nodeName = pod.spec?.nodeName ?? UNBOUND;
    this.noteCuts(key, cuts, () => describePod(template, nodeName));

    const before = this.pods.get(key);
    const after = group.on(nodeName) ?? group.addNode(this.shared(nodeName));
    const names = claimsOf(pod);
    const claims = names && JSON.stringify([nodeName, ...names]);
    if (after === before && claims === this.claims.get(before)?.get(key)) return false;
    this.pods.set(key, after);
    after.count++;
    this.touch(after);
    if (before) this.leave(before, key);
    if (claims) getOrCreate(this.claims, after, () => new Map<string, string>()).set(key, claims);
    return true;
  }

  delete(pod: StoredPod): boolean {
    const key = keyOf(pod);
    const before = this.pods.get(key);
    if (!before) return false;
    this.pods.delete(key);
    this.cuts.delete(key);
    this.leave(before, key);
    return true;
  }

  protected itemTexts(): Iterable<string> {
    return this.texts.withEndings((group) => {
      const counts = Array.from(group.all(), ({ nodeName, count }) => [nodeName, count]);
      const claims = this.claimsText(group.all());
      return `,"id":"${group.id}","counts":${JSON.stringify(counts)}${claims ? `,"claims":${claims}` : ''}}`;
    });
  }

  protected changes(touched: Iterable<PodsOnNode>): { changed: IdenticalPods[]; removed: string[] } {
    const nodesByGroup = new Map<Group, Set<string>>();
    for (const { group, nodeName } of touched) {
      getOrCreate(nodesByGroup, group, () => new Set<string>()).add(nodeName);
    }
    const changed: IdenticalPods[] = [];
    const removed: string[] = [];
    for (const [group, nodeNames] of nodesByGroup) {
      if (group.isEmpty) {
        removed.push(group.id);
        continue;
      }
      const counts = Array.from(nodeNames, (name): [string, number] => [name, group.on(name)?.count ?? 0]);
      const claims = this.claimsText([...nodeNames].flatMap((name) => group.on(name) ?? []));
      changed.push({
        ...(JSON.parse(this.texts.get(group)) as Pod),
        id: group.id,
        counts,
        ...(claims && { claims: JSON.parse(claims) as IdenticalPods['claims'] }),
      });
    }
    return { changed, removed };
  }

  private claimsText(nodes: Iterable<PodsOnNode>): string | undefined {
    const entries: string[] = [];
    for (const pods of nodes) for (const entry of this.claims.get(pods)?.values() ?? []) entries.push(entry);
    return entries.length > 0 ? `[${entries.join()}]` : undefined;
  }

  private groupOf(text: string): Group {
    const textHash = hash('sha256', text, 'binary');
    let group = this.groups.get(textHash);
    if (!group) {
      this.groups.set(textHash, (group = new Group(this.groupsMade++, textHash)));
      this.texts.add(group, text);
    }
    return group;
  }

  /** One string for each node, however many pods name it. */
  private shared(nodeName: string): string {
    if (this.nodeNames.size > MAX_SHARED_NODE_NAMES) this.nodeNames.clear();
    return getOrCreate(this.nodeNames, nodeName, () => nodeName);
  }

  private leave(pods: PodsOnNode, key: string): void {
    const { group, nodeName } = pods;
    const claims = this.claims.get(pods);
    if (claims?.delete(key) && claims.size === 0) this.claims.delete(pods);
    if (--pods.count === 0) group.removeNode(nodeName);
    if (group.isEmpty) {
      this.groups.delete(group.textHash);
      this.texts.delete(group);
    }
    this.touch(pods);
  }
}

/** Joined, since `+` would give a string that keeps both of its parts alive. */
function keyOf({ metadata }: StoredPod): string {
  return [metadata.namespace, metadata.name].join('/');
}

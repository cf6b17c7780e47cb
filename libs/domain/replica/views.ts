// A view is what a process makes of some delta logs. It takes their lines one at a time, and changes in place.
import type { ClaimUse } from '../cluster/claim-users.js';
import { ClusterState } from '../cluster/cluster-state.js';
import { NO_NODE } from '../cluster/pod-counts.js';
import { type NodeInfo, unpackNodes } from '../cluster/node-info.js';
import { ObjectList } from '../cluster/object-list.js';
import { type PodInfo, podReader } from '../cluster/pod-info.js';
import type { Node } from '../kubernetes/objects.js';
import type { ResizeRule } from '../kubernetes/pod-requests.js';
import { getOrCreate } from '../lookup.js';
import { compareText } from '../ordering.js';
import { canonicalItem } from '../snapshot/canonical-items.js';
import type { SectionLog } from '../snapshot/delta-log.js';
import { UNBOUND } from '../snapshot/identical-pods.js';
import { descriptorOf, type OptionalSectionName, type SectionItems } from '../snapshot/sections.js';
import { type DeltaLine, type PackedPods, packNodes } from '../snapshot/stored-delta.js';
import type { Steps } from '../steps.js';
import { MAX_LISTED_RESOURCES } from '../summary/resource-figures.js';
import { Fingerprint, hashText } from './fingerprint.js';
import { Ledger } from './ledger.js';

/** For a smaller cluster, working out the per-node arrays when they are first needed is quick enough. */
const WARMED_UP_FROM_NODES = 10_000;

export interface View {
  /** Does all the reading, which may throw, and changes nothing. The function that it gives makes the change. */
  read(log: SectionLog, line: DeltaLine): () => void;
  /** Does for a new view what its first answer would otherwise do in one go. */
  warmUp?(): Steps;
}

/** Nodes, and perhaps the pods on them. Only a worker keeps a ledger. */
export class StateView implements View {
  readonly state = new ClusterState();
  readonly ledger?: Ledger;
  /** By the sender's id for them. */
  private readonly pods = new Map<string, PodInfo>();

  constructor(
    private readonly rule: ResizeRule,
    hasLedger: boolean,
  ) {
    if (hasLedger) this.ledger = new Ledger(this.state);
    // Line by line as the pods come, and not all at once under the first fit.
    else this.state.pods.index();
  }

  read({ section, capabilities }: SectionLog, line: DeltaLine): () => void {
    const { removed = [], items, nodeNames = [] } = line;
    if (section === 'nodes') {
      const nodes = unpackNodes(line.nodes ?? packNodes(items as Node[]));
      return () => {
        for (const name of removed) this.setNode(name, undefined);
        for (const node of nodes) this.setNode(node.name, node);
      };
    }
    const packed = items as PackedPods[];
    const pods = packed.map(podReader(this.rule, capabilities));
    return () => {
      for (const id of removed) this.removePods(id);
      const slots = nodeNames.map((name) => (name === UNBOUND ? NO_NODE : this.state.slotFor(name)));
      this.state.capabilities = capabilities ?? [];
      this.state.pods.claims.areReported = capabilities?.includes('podVolumes') ?? false;
      packed.forEach((item, index) => {
        const pod = this.putPods(item, pods[index]!, slots);
        if (item.claims || this.state.pods.claims.has(pod)) this.putClaims(pod, item, nodeNames, slots);
      });
    };
  }

  *warmUp(): Steps {
    if (this.ledger || this.state.nodes.size < WARMED_UP_FROM_NODES) return;
    yield void this.state.nodes.order;
    for (const resource of [...this.state.nodes.offeredResources].slice(0, MAX_LISTED_RESOURCES))
      yield void this.state.free(resource);
  }

  private setNode(name: string, node: NodeInfo | undefined): void {
    const slot = node ? this.state.slotFor(name) : this.state.nodes.find(name);
    if (slot === undefined) return;
    this.ledger?.nodeChanges(slot, node);
    if (node) this.state.addNode(node);
    else this.state.removeNode(name);
  }

  /** A delta lists the new counts of only the nodes where they changed. */
  private putPods({ id, counts }: PackedPods, sent: PodInfo, slots: number[]): PodInfo {
    const known = id === undefined ? undefined : this.pods.get(id);
    if (!known) {
      if (id !== undefined) this.pods.set(id, sent);
      this.addNewPods(sent, counts, slots);
      return sent;
    }
    const pod = isSamePod(known, sent) ? known : sent;
    if (pod !== known) {
      for (const slot of this.state.pods.countsOf(known)?.keys() ?? [])
        this.setClaims(pod, slot, this.state.pods.claims.of(known, slot)?.claims);
      for (const [slot, count] of this.removePods(id!)) this.addPods(pod, slot, count);
      this.pods.set(id!, pod);
    }
    for (let at = 0; at < counts.length; at += 2) {
      const slot = slots[counts[at]!]!;
      const before = this.state.pods.countsOf(pod)?.get(slot) ?? 0;
      this.addPods(pod, slot, counts[at + 1]! - before);
    }
    return pod;
  }

  /** Replaces the claims on the nodes that `counts` lists. They are sorted, since the order of arrival must not show. */
  private putClaims(
    pod: PodInfo,
    { counts, claims = [] }: PackedPods,
    nodeNames: string[],
    slots: number[],
  ): void {
    const byNode = new Map<string, string[][]>();
    for (const [nodeName, ...names] of claims)
      getOrCreate(byNode, nodeName, (): string[][] => []).push(names);
    for (let at = 0; at < counts.length; at += 2) {
      const sorted = byNode.get(nodeNames[counts[at]!]!)?.sort((a, b) => compareText(String(a), String(b)));
      this.setClaims(pod, slots[counts[at]!]!, sorted?.slice(0, counts[at + 1]));
    }
  }

  private setClaims(pod: PodInfo, slot: number, claims: ClaimUse['claims'] = []): void {
    const before = this.state.pods.claims.of(pod, slot)?.claims ?? [];
    if (before.length + claims.length === 0) return;
    this.ledger?.claimsChange(pod, slot, before, claims);
    this.state.pods.claims.set(pod, slot, claims);
  }

  private addNewPods(pod: PodInfo, packed: number[], slots: number[]): void {
    const [nodes, counts]: [number[], number[]] = [[], []];
    for (let at = 0; at < packed.length; at += 2) {
      nodes.push(slots[packed[at]!]!);
      counts.push(packed[at + 1]!);
      this.ledger?.podsChange(pod, nodes.at(-1)!, counts.at(-1)!);
    }
    this.state.assumeNew(pod, nodes, counts);
  }

  /** Gives where they were. */
  private removePods(id: string): [slot: number, count: number][] {
    const pod = this.pods.get(id);
    if (!pod) return [];
    const counts = [...(this.state.pods.countsOf(pod) ?? [])];
    for (const [slot, count] of counts) {
      this.setClaims(pod, slot);
      this.addPods(pod, slot, -count);
    }
    this.pods.delete(id);
    return counts;
  }

  private addPods(pod: PodInfo, slot: number, count: number): void {
    if (count === 0) return;
    this.ledger?.podsChange(pod, slot, count);
    this.state.assume(pod, slot, count);
  }
}

/** Whether a delta repeats the pod that its id already stands for, as it nearly always does. */
function isSamePod({ requests, ...rest }: PodInfo, { requests: others, ...otherRest }: PodInfo): boolean {
  for (const [resource, amount] of requests) if (others.get(resource) !== amount) return false;
  return requests.size === others.size && JSON.stringify(rest) === JSON.stringify(otherRest);
}

type OptionalItem = SectionItems[OptionalSectionName];

/** An optional section. */
export class ListView implements View {
  readonly list = new ObjectList<OptionalItem>();
  readonly fingerprint?: Fingerprint;

  constructor(
    private readonly section: OptionalSectionName,
    hasFingerprint: boolean,
  ) {
    if (hasFingerprint) this.fingerprint = new Fingerprint();
  }

  read(_log: SectionLog, { removed = [], items }: DeltaLine): () => void {
    const { key: keyOf, merge } = descriptorOf(this.section);
    const added = (items as OptionalItem[]).map(
      (item) => [keyOf(item)!, canonicalItem(this.section, item)] as const,
    );
    return () => {
      for (const key of removed) this.set(key, undefined);
      for (const [key, item] of added) {
        const before = this.list.get(key);
        this.set(key, before ? (merge(before, item) as OptionalItem) : item);
      }
    };
  }

  private set(key: string, item: OptionalItem | undefined): void {
    const before = this.list.get(key);
    if (before) this.fingerprint?.add(hashText(JSON.stringify(before)), -1);
    if (item) this.fingerprint?.add(hashText(JSON.stringify(item)), 1);
    this.list.set(key, item);
  }
}

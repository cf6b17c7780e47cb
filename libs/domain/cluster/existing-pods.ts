import type { LabelMatcher } from '../kubernetes/label-matcher.js';
import { requirementsOf } from '../kubernetes/label-selector.js';
import type { Labels, PodAffinityTerm } from '../kubernetes/objects.js';
import { PER_POD_LABELS } from '../kubernetes/trim.js';
import type { Steps } from '../steps.js';
import { ClaimUsers } from './claim-users.js';
import { Journal } from './journal.js';
import { LabelIndex } from './label-index.js';
import { PodCensus, type PodQuery } from './pod-census.js';
import { NO_NODE, PodCounts, type ReadonlyPodCounts } from './pod-counts.js';
import type { PodInfo } from './pod-info.js';
import { isPerNode } from './pod-owner.js';
import { type PodChange, SteppedCount } from './stepped-count.js';

/** Identical pods, and how many of them are on each node. */
export interface PodsOnNodes {
  readonly pod: PodInfo;
  readonly counts: ReadonlyPodCounts;
}

interface Entry extends PodsOnNodes {
  readonly counts: PodCounts;
}

type Indexes = Record<'byNamespace' | 'byLabel' | 'byHostPort' | 'byAvoidedLabel', LabelIndex<Entry>>;

interface Search {
  size: number;
  read: () => Entry[];
}

/** The key under which an index files what is no label: a namespace, a port, a term that any pod may match. */
const OTHER = '';
/** No label can have this value. */
const ANY_VALUE = '*';
/** A term with a longer list is filed under ANY_VALUE. */
const MAX_FILED_VALUES = 100;

/**
 * A cluster's pods, indexed so that a rule reads the pods that it is about and no others. With a parent it is a layer
 * over the parent's pods, and holds only those whose counts it has changed.
 */
export class ExistingPods {
  /** It is kept only from the first time that someone reads it. */
  readonly journal = new Journal<PodChange>();
  /** Of the real pods, and so the same in every layer. */
  readonly claims: ClaimUsers;
  private readonly entries = new Map<PodInfo, Entry>();
  private assumedWithVolumes?: Set<Entry>;
  private perNodeEntries?: Set<Entry>;
  private unboundEntries?: Set<Entry>;
  private indexes?: Indexes;
  private countedAhead?: WeakMap<object, SteppedCount>;
  private assumedWithDevices?: Set<Entry>;

  constructor(private readonly parent?: ExistingPods) {
    this.claims = parent?.claims ?? new ClaimUsers();
  }

  /** The layer with the pods that the cluster reports. */
  get root(): ExistingPods {
    return this.parent?.root ?? this;
  }

  get isLayer(): boolean {
    return this.parent !== undefined;
  }

  /** The number of different pods in this layer. */
  get size(): number {
    return this.entries.size;
  }

  /** The indexes are built at the first search, unless this has them kept from now on. A worker never searches. */
  index(): Indexes {
    if (this.indexes) return this.indexes;
    const newIndex = (): LabelIndex<Entry> => new LabelIndex();
    this.indexes = {
      byNamespace: newIndex(),
      byLabel: newIndex(),
      byHostPort: newIndex(),
      byAvoidedLabel: newIndex(),
    };
    for (const entry of this.entries.values()) this.file(entry, 'add');
    return this.indexes;
  }

  countsOf(pod: PodInfo): ReadonlyPodCounts | undefined {
    return this.entries.get(pod)?.counts ?? this.parent?.countsOf(pod);
  }

  /** A negative count takes pods away. */
  add(pod: PodInfo, node: number, count: number): void {
    let entry = this.entries.get(pod);
    const after = ((entry?.counts ?? this.parent?.countsOf(pod))?.get(node) ?? 0) + count;
    if (after < 0) throw new RangeError('the node has fewer such pods than are to be removed');
    if (!entry) {
      this.entries.set(pod, (entry = { pod, counts: new PodCounts(this.parent?.countsOf(pod)) }));
      this.file(entry, 'add');
    }
    entry.counts.set(node, after);
    if (node === NO_NODE) (this.unboundEntries ??= new Set())[after > 0 ? 'add' : 'delete'](entry);
    // In a layer, an empty entry stays for as long as it hides the parent's.
    if (entry.counts.size === 0 && !this.parent?.countsOf(pod)) {
      this.entries.delete(pod);
      this.file(entry, 'delete');
    }
    this.journal.add({ pod, node, count });
  }

  /** As `add` for each node in `counts`, for a pod that is new. It keeps `counts`. */
  addNew(pod: PodInfo, counts: PodCounts): void {
    if (counts.size === 0) return;
    const entry = { pod, counts };
    this.entries.set(pod, entry);
    this.file(entry, 'add');
    if (counts.get(NO_NODE)) (this.unboundEntries ??= new Set()).add(entry);
    if (this.journal.isKept) for (const [node, count] of counts) this.journal.add({ pod, node, count });
  }

  /** The result may be shared, and is valid until the next change. */
  count(query: PodQuery): PodCensus {
    const ready = this.countedAhead?.get(query.identity)?.result();
    if (ready) return ready;
    const inherited = this.parent?.count(query);
    const candidates = query.candidatesIn(this);
    if (inherited && candidates.length === 0) return inherited;
    const census = inherited?.copy() ?? new PodCensus();
    for (const { pod, counts } of candidates) {
      const headings = query.headingsOf(pod);
      census.addAll(headings, this.parent?.countsOf(pod) ?? [], -1);
      census.addAll(headings, counts, 1);
    }
    return census;
  }

  /** Counts in short steps, and makes `count` quick until `forget` is called. */
  *countAhead(query: PodQuery): Steps {
    if (this.parent) return yield* this.parent.countAhead(query);
    const count = new SteppedCount(query, this);
    yield* count.steps();
    (this.countedAhead ??= new WeakMap()).set(query.identity, count);
  }

  forget(query: PodQuery): void {
    this.parent?.forget(query);
    this.countedAhead?.delete(query.identity);
  }

  all(): PodsOnNodes[] {
    return this.collect((layer) => [...layer.entries.values()]);
  }

  /** Among these are all of this layer's pods whose labels match, in the namespaces if any are given. */
  mayMatch(labels: LabelMatcher, namespaces?: ReadonlySet<string>): PodsOnNodes[] {
    return this.plan(labels, namespaces)?.read() ?? [];
  }

  /** How many labels would have to be tested on the pods that `mayMatch` gives, in all layers. */
  costOfMatching(labels: LabelMatcher, namespaces?: ReadonlySet<string>): number {
    const own = (this.plan(labels, namespaces)?.size ?? 0) * Math.max(1, labels.rules.length);
    return own + (this.parent?.costOfMatching(labels, namespaces) ?? 0);
  }

  /** The pending pods that the cluster reports, without those that are being deleted. */
  unbound(): { pod: PodInfo; count: number }[] {
    return [...(this.root.unboundEntries ?? [])]
      .filter(({ pod }) => !pod.terminating)
      .map(({ pod, counts }) => ({ pod, count: counts.get(NO_NODE)! }));
  }

  /** The DaemonSet and mirror pods. */
  perNode(): PodsOnNodes[] {
    return this.collect((layer) => [...(layer.perNodeEntries ?? [])]);
  }

  /** The assumed pods that use DRA devices. */
  withDevices(): PodsOnNodes[] {
    return this.collect((layer) => [...(layer.assumedWithDevices ?? [])]);
  }

  usingHostPort(port: number): PodsOnNodes[] {
    return this.collect((layer) => layer.index().byHostPort.find(OTHER, [String(port)]));
  }

  /** The assumed pods that have volumes. */
  withVolumes(): PodsOnNodes[] {
    return this.collect((layer) => [...(layer.assumedWithVolumes ?? [])]);
  }

  /** Among these are all of this layer's pods whose anti-affinity selects a pod with the labels. */
  mayAvoid(labels: Labels): PodsOnNodes[] {
    const { byAvoidedLabel } = this.index();
    if (byAvoidedLabel.isEmpty) return [];
    const lists = [
      ...Object.entries(labels),
      ...[...Object.keys(labels), OTHER].map((key) => [key, ANY_VALUE] as const),
    ]
      .map(([key, value]) => byAvoidedLabel.find(key, [value]))
      .filter(({ length }) => length > 0);
    return lists.length === 1 ? lists[0]! : [...new Set(lists.flat())];
  }

  /** Finds the shortest list of this layer's pods that must hold every match. Undefined if none can match. */
  private plan({ rules }: LabelMatcher, namespaces?: ReadonlySet<string>): Search | undefined {
    const { byNamespace, byLabel } = this.index();
    if (rules.some(({ key, mayBeAbsent }) => !mayBeAbsent && !byLabel.has(key))) return undefined;
    let shortest: Search = { size: this.entries.size, read: () => [...this.entries.values()] };
    const consider = (index: LabelIndex<Entry>, key: string, values: ReadonlySet<string>): void => {
      const size = index.count(key, values);
      if (size < shortest.size) shortest = { size, read: () => index.find(key, values) };
    };
    if (namespaces) consider(byNamespace, OTHER, namespaces);
    for (const { key, allowed } of rules) if (allowed) consider(byLabel, key, allowed);
    return shortest;
  }

  protected collect<Found extends PodsOnNodes>(find: (layer: ExistingPods) => Found[]): Found[] {
    const own = find(this);
    if (!this.parent) return own;
    const inherited = this.parent.collect(find).filter(({ pod }) => !this.entries.has(pod));
    return inherited.concat(own.filter(({ counts }) => counts.size > 0));
  }

  private file(entry: Entry, action: 'add' | 'delete'): void {
    if (entry.pod.volumes) (this.assumedWithVolumes ??= new Set())[action](entry);
    if (entry.pod.devices) (this.assumedWithDevices ??= new Set())[action](entry);
    if (isPerNode(entry.pod)) (this.perNodeEntries ??= new Set())[action](entry);
    if (!this.indexes) return;
    const { byNamespace, byLabel, byHostPort, byAvoidedLabel } = this.indexes;
    const { namespace, labels, hostPorts, antiAffinity } = entry.pod;
    byNamespace[action](OTHER, namespace, entry);
    for (const key in labels) byLabel[action](key, labels[key]!, entry);
    for (const { hostPort } of hostPorts) byHostPort[action](OTHER, String(hostPort), entry);
    for (const term of antiAffinity) {
      const { key, values } = neededLabel(term);
      for (const value of values) byAvoidedLabel[action](key, value, entry);
    }
  }
}

/** A label that every pod which the term selects has, with one of these values. */
function neededLabel({ labelSelector = {} }: PodAffinityTerm): { key: string; values: string[] } {
  const needed = requirementsOf(labelSelector).filter(
    ({ key, operator }) => (operator === 'In' || operator === 'Exists') && !PER_POD_LABELS.has(key),
  );
  const listed = needed.find(
    ({ operator, values = [] }) => operator === 'In' && values.length <= MAX_FILED_VALUES,
  );
  return listed
    ? { key: listed.key, values: listed.values ?? [] }
    : { key: needed[0]?.key ?? OTHER, values: [ANY_VALUE] };
}

import type { LabelMatcher } from '../kubernetes/label-matcher.js';
import { requirementsOf } from '../kubernetes/label-selector.js';
import type { Labels, PodAffinityTerm } from '../kubernetes/objects.js';
import { PER_POD_LABELS } from '../kubernetes/trim.js';
import { Journal } from './journal.js';
import { LabelIndex } from './label-index.js';
import { PodCounts, type ReadonlyPodCounts } from './pod-counts.js';
import type { PodInfo } from './pod-info.js';

/** In place of a node's slot, for pods that have no node yet. */
export const NO_NODE = -1;

/** Identical pods, and how many of them are on each node. */
export interface PodsOnNodes {
  readonly pod: PodInfo;
  readonly counts: ReadonlyPodCounts;
}

interface Entry extends PodsOnNodes {
  readonly counts: PodCounts;
}

export type Namespaces = ReadonlySet<string> | ((name: string) => boolean);

type Indexes = Record<'byNamespace' | 'byLabel' | 'byHostPort' | 'byAvoidedLabel', LabelIndex<Entry>>;

interface Search {
  matcher: LabelMatcher;
  size: number;
  read: () => Entry[];
}

/** The key under which an index files what is no label: a namespace, a port, a term that any pod may match. */
const OTHER = '';

/**
 * A cluster's pods, indexed so that a rule reads the pods that it is about and no others. With a parent it is a layer
 * over the parent's pods, and holds only those whose counts it has changed.
 */
export class ExistingPods {
  /** The pods whose counts have changed. It is kept only from the first time that someone reads it. */
  readonly journal = new Journal<PodInfo>();
  private readonly entries = new Map<PodInfo, Entry>();
  private indexes?: Indexes;

  constructor(private readonly parent?: ExistingPods) {}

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
    // In a layer, an empty entry stays for as long as it hides the parent's.
    if (entry.counts.size === 0 && !this.parent?.countsOf(pod)) {
      this.entries.delete(pod);
      this.file(entry, 'delete');
    }
    this.journal.add(pod);
  }

  all(): PodsOnNodes[] {
    return this.collect((layer) => [...layer.entries.values()]);
  }

  /** The pods whose labels match, in the namespaces that are listed or that pass the test. */
  select(labels: LabelMatcher, namespaces: Namespaces): PodsOnNodes[] {
    const isIn =
      typeof namespaces === 'function' ? namespaces : (name: string): boolean => namespaces.has(name);
    return this.collect((layer) => {
      const search = layer.plan(labels, namespaces);
      return (
        search?.read().filter(({ pod }) => search.matcher.matches(pod.labels) && isIn(pod.namespace)) ?? []
      );
    });
  }

  /** How many labels `select` would have to test. */
  costOfSelecting(labels: LabelMatcher, namespaces: Namespaces): number {
    const search = this.plan(labels, namespaces);
    const own = search ? search.size * Math.max(1, search.matcher.rules.length) : 0;
    return own + (this.parent?.costOfSelecting(labels, namespaces) ?? 0);
  }

  usingHostPort(port: number): PodsOnNodes[] {
    return this.collect((layer) => layer.index().byHostPort.find(OTHER, [String(port)]));
  }

  /** Among these are all the pods whose anti-affinity may select a pod with the labels. */
  mayAvoid(labels: Labels): PodsOnNodes[] {
    return this.collect((layer) => [
      ...new Set(
        [...Object.entries(labels), [OTHER, OTHER] as const].flatMap(([key, value]) =>
          layer.index().byAvoidedLabel.find(key, [value]),
        ),
      ),
    ]);
  }

  /** Finds the shortest list of this layer's pods that must hold every match. Undefined if none can match. */
  private plan(labels: LabelMatcher, namespaces: Namespaces): Search | undefined {
    const { byNamespace, byLabel } = this.index();
    const matcher = labels.among((key) => byLabel.has(key));
    if (!matcher) return undefined;
    let shortest: Search = { matcher, size: this.entries.size, read: () => [...this.entries.values()] };
    const consider = (index: LabelIndex<Entry>, key: string, values: ReadonlySet<string>): void => {
      const size = index.count(key, values);
      if (size < shortest.size) shortest = { matcher, size, read: () => index.find(key, values) };
    };
    if (typeof namespaces !== 'function') consider(byNamespace, OTHER, namespaces);
    for (const { key, allowed } of matcher.rules) if (allowed) consider(byLabel, key, allowed);
    return shortest;
  }

  private collect(find: (layer: ExistingPods) => Entry[]): Entry[] {
    const own = find(this);
    if (!this.parent) return own;
    const inherited = this.parent.collect(find).filter(({ pod }) => !this.entries.has(pod));
    return inherited.concat(own.filter(({ counts }) => counts.size > 0));
  }

  private file(entry: Entry, action: 'add' | 'delete'): void {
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
  const { key = OTHER, values = [OTHER] } =
    requirementsOf(labelSelector).find(
      ({ key, operator }) => operator === 'In' && !PER_POD_LABELS.has(key),
    ) ?? {};
  return { key, values };
}

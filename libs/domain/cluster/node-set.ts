import { satisfies } from '../kubernetes/label-selector.js';
import type { Requirement, Taint } from '../kubernetes/objects.js';
import { compareText } from '../ordering.js';
import { AllocatableColumn, CodedColumn, type NodeColumn } from './node-columns.js';
import { FLAG_COMBINATIONS, labelOf, type NodeInfo, VIRTUAL } from './node-info.js';

/** One byte for each slot: 1 for the nodes that are meant. */
export type NodeMask = Uint8Array;

/** Of each kind. Above what real clusters have of label keys, and what their figures list of resources. */
const MAX_CACHED_COLUMNS = 300;
/** Once so many nodes have come or gone since the order was read, sorting anew is the quicker. */
const MAX_UNREAD_CHANGES = 200;

/**
 * A cluster's nodes, without their pods. A node's name gets a slot, which indexes every array of per-node facts and
 * stays its own while nodes come and go. Slots depend on the order of arrival, so whatever must be the same in every
 * process goes through the nodes in `order`.
 */
export class NodeSet {
  /** Rises with every change to a node. */
  version = 0;
  /** The length of the per-node arrays. It leaves room to add nodes without making them anew. */
  slotCount = 0;
  /** By slot. A name stays when its node goes, since pods may still be bound to it. */
  names: string[] = [];
  flags = new Uint8Array();
  private present: NodeMask = new Uint8Array();
  private infos: (NodeInfo | undefined)[] = [];
  private slots = new Map<string, number>();
  private nodesByFlags = new Array<number>(FLAG_COMBINATIONS).fill(0);

  // Worked out when first asked for, and then kept up to date.
  private sorted?: Int32Array;
  private unreadChanges = 0;
  private offered?: { labelKeys: Set<string>; resources: Set<string> };
  private taintColumn?: CodedColumn<Taint[]>;
  private readonly labelColumns = new Map<string | undefined, CodedColumn<string>>();
  private readonly allocatableColumns = new Map<string | undefined, AllocatableColumn>();

  get size(): number {
    return this.count();
  }

  /** The nodes' slots, in order of name. The array is shared: do not write to it. */
  get order(): Int32Array {
    this.unreadChanges = 0;
    if (this.sorted) return this.sorted;
    const { names, infos } = this;
    const slots = [...names.keys()].filter((slot) => infos[slot]);
    return (this.sorted = new Int32Array(slots.sort((a, b) => compareText(names[a]!, names[b]!))));
  }

  /** Every resource that a node has had allocatable. */
  get offeredResources(): ReadonlySet<string> {
    return this.everOffered().resources;
  }

  get taints(): CodedColumn<Taint[]> {
    return (this.taintColumn ??= this.filled(new CodedColumn(this.slotCount, ({ taints }) => taints)));
  }

  at(slot: number): NodeInfo | undefined {
    return this.infos[slot];
  }

  named(name: string): NodeInfo | undefined {
    return this.infos[this.slots.get(name) ?? this.infos.length];
  }

  /** The slot of the node with this name, if there is such a node. */
  find(name: string): number | undefined {
    const slot = this.slots.get(name);
    return slot !== undefined && this.infos[slot] ? slot : undefined;
  }

  /** Gives the name a slot if it has none. */
  slotFor(name: string): number {
    let slot = this.slots.get(name);
    if (slot !== undefined) return slot;
    this.slots.set(name, (slot = this.names.push(name) - 1));
    this.infos.push(undefined);
    if (slot === this.slotCount) this.grow();
    return slot;
  }

  /** Adds or replaces the slot's node, or with undefined removes it. */
  set(slot: number, node: NodeInfo | undefined): void {
    const before = this.infos[slot];
    if (before) this.nodesByFlags[before.flags]!--;
    if (node) this.nodesByFlags[node.flags]!++;
    if (this.sorted && !before !== !node)
      this.sorted = ++this.unreadChanges > MAX_UNREAD_CHANGES ? undefined : this.toggled(this.sorted, slot);
    this.infos[slot] = node;
    this.flags[slot] = node?.flags ?? 0;
    this.present[slot] = node ? 1 : 0;
    this.version++;

    if (node && this.offered) this.noteOffered(node);
    this.taintColumn?.set(slot, node);
    if (this.labelColumns.size + this.allocatableColumns.size === 0) return;
    for (const column of this.labelColumns.values()) column.set(slot, node);
    for (const column of this.allocatableColumns.values()) column.set(slot, node);
  }

  /** Whether some node has just this combination of flags. */
  hasFlags(flags: number): boolean {
    return this.nodesByFlags[flags]! > 0;
  }

  /** How many nodes have the flag, or without one how many there are. */
  count(flag = 0): number {
    return this.nodesByFlags.reduce((sum, nodes, flags) => sum + ((flags & flag) === flag ? nodes : 0), 0);
  }

  label(key: string): CodedColumn<string> {
    // All the keys that no node has share one column, so that asking for made-up keys costs nothing.
    const known = this.everOffered().labelKeys.has(key) ? key : undefined;
    const valueOn = (node: NodeInfo): string | undefined =>
      known === undefined ? undefined : labelOf(node, known);
    return this.cached(this.labelColumns, known, () => new CodedColumn(this.slotCount, valueOn));
  }

  allocatable(resource: string): AllocatableColumn {
    const known = this.mayOffer(resource) ? resource : undefined;
    return this.cached(this.allocatableColumns, known, () => new AllocatableColumn(this.slotCount, known));
  }

  /** False if no node has the resource allocatable. */
  mayOffer(resource: string): boolean {
    return this.offeredResources.has(resource);
  }

  /** Whether a node lists the resource as allocatable. */
  offers(resource: string): boolean {
    return this.mayOffer(resource) && this.infos.some((node) => node?.allocatable.has(resource));
  }

  /** Whether a node that is not virtual lists the resource as allocatable. */
  reallyOffers(resource: string): boolean {
    return this.infos.some((node) => node && !(node.flags & VIRTUAL) && node.allocatable.has(resource));
  }

  /** The nodes whose labels meet every requirement. */
  matching(requirements: readonly Requirement[]): NodeMask {
    const mask = this.present.slice();
    for (const requirement of requirements) {
      const { values, codes } = this.label(requirement.key);
      const verdicts = verdictsOn(requirement, values);
      for (let node = 0; node < mask.length; node++) mask[node]! &= verdicts[codes[node]! + 1]!;
    }
    return mask;
  }

  /** The same nodes in the same slots, to be changed apart from these. */
  copy(): NodeSet {
    const copy = new NodeSet();
    copy.version = this.version;
    copy.slotCount = this.slotCount;
    copy.names = [...this.names];
    copy.flags = this.flags.slice();
    copy.present = this.present.slice();
    copy.infos = [...this.infos];
    copy.slots = new Map(this.slots);
    copy.nodesByFlags = [...this.nodesByFlags];
    copy.sorted = this.sorted;
    return copy;
  }

  private grow(): void {
    this.slotCount += 4 + (this.slotCount >> 4);
    const [flags, present] = [new Uint8Array(this.slotCount), new Uint8Array(this.slotCount)];
    flags.set(this.flags);
    present.set(this.present);
    [this.flags, this.present] = [flags, present];
    this.taintColumn = undefined;
    this.labelColumns.clear();
    this.allocatableColumns.clear();
    this.version++;
  }

  /** The sorted slots with this one put in, or taken out if it is there. */
  private toggled(sorted: Int32Array, slot: number): Int32Array {
    let [low, high] = [0, sorted.length];
    while (low < high) {
      const middle = (low + high) >>> 1;
      if (this.names[sorted[middle]!]! < this.names[slot]!) low = middle + 1;
      else high = middle;
    }
    const isThere = sorted[low] === slot;
    const next = new Int32Array(sorted.length + (isThere ? -1 : 1));
    next.set(sorted.subarray(0, low));
    if (isThere) next.set(sorted.subarray(low + 1), low);
    else next.set(sorted.subarray(low), low + 1);
    if (!isThere) next[low] = slot;
    return next;
  }

  private everOffered(): NonNullable<NodeSet['offered']> {
    if (this.offered) return this.offered;
    this.offered = { labelKeys: new Set(), resources: new Set() };
    // Nodes share these lists, so most need not be read.
    const seen = new Set<object>();
    for (const node of this.infos) {
      if (!node || (seen.has(node.labelKeys) && seen.has(node.allocatable))) continue;
      seen.add(node.labelKeys).add(node.allocatable);
      this.noteOffered(node);
    }
    return this.offered;
  }

  private noteOffered({ labelKeys, allocatable }: NodeInfo): void {
    for (const key of labelKeys) this.offered!.labelKeys.add(key);
    for (const resource of allocatable.keys()) this.offered!.resources.add(resource);
  }

  private cached<Column extends NodeColumn>(
    cache: Map<string | undefined, Column>,
    key: string | undefined,
    create: () => Column,
  ): Column {
    let column = cache.get(key);
    if (column) return column;
    if (cache.size >= MAX_CACHED_COLUMNS) cache.clear();
    cache.set(key, (column = this.filled(create())));
    return column;
  }

  private filled<Column extends NodeColumn>(column: Column): Column {
    this.infos.forEach((node, slot) => node && column.set(slot, node));
    return column;
  }
}

/** Whether the requirement holds for an absent label, and then for each of the values. */
export function verdictsOn(requirement: Requirement, values: readonly string[]): Uint8Array {
  const { operator } = requirement;
  // A list of hostnames can be as long as the cluster is large.
  const isList = (operator === 'In' || operator === 'NotIn') && values.length > 4;
  const listed = isList ? new Set(requirement.values) : undefined;
  const verdicts = new Uint8Array(values.length + 1);
  verdicts[0] = Number(satisfies(requirement, undefined));
  if (operator === 'Exists') return verdicts.fill(1, 1);
  for (let code = 0; code < values.length; code++) {
    const value = values[code]!;
    verdicts[code + 1] = Number(
      listed ? listed.has(value) === (operator === 'In') : satisfies(requirement, value),
    );
  }
  return verdicts;
}

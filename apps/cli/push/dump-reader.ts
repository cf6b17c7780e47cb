import { crc32 } from 'node:zlib';
import type { SectionName } from '#domain/snapshot/sections.js';
import { isRecord } from '../manifests/fragment.js';
import type { Manifest, ReadHooks } from '../manifests/read.js';
import { sectionAt } from './file-names.js';
import { detached, type Inventory, isStored, nameOf } from './inventory.js';
import { announcedSections, inferredKind, kindFault, sectionOf } from './object-kinds.js';
import { readablePart } from './readable-part.js';
import { isSeparable } from './separable.js';

const MAX_KINDS = 10_000;
const MAX_NAMESPACES = 100_000;

/** What one file says about the extent of its dump. */
export interface FileExtent {
  /** Keyed by name and uid together, since redaction can give two nodes one name. */
  nodes: Map<string, { name: string; uid?: string }>;
  /** For each namespace that has pods, a checksum of their names. */
  pods: Map<string, number>;
  /** The namespaces that any object is in, or is. */
  namespaces: Set<string>;
  /** How many lists it holds. */
  lists: number;
  /** Those that name their kind, or come from an API server. Empty, they mean "none" and not "forbidden". */
  trustedLists: number;
  podLists: number;
  isClusterInfoOutput: boolean;
}

/** Reads one file into the inventory, and throws if it shows a sign of holding only part of a list. */
export class DumpReader {
  readonly extent: FileExtent = {
    nodes: new Map(),
    pods: new Map(),
    namespaces: new Set(),
    lists: 0,
    trustedLists: 0,
    podLists: 0,
    isClusterInfoOutput: false,
  };
  /** The sections of which the file has given objects, or a list. */
  private readonly used = new Set<SectionName>();
  private readonly expected: SectionName | undefined;
  private readonly others = new Map<string, number>();
  private start = '';
  private position = 0;
  private isFromApiServer = false;
  private lastList: unknown;
  private unidentified?: string;

  /** A file that was `found` in a folder or archive, and not named by the user, may hold anything. */
  constructor(
    private readonly inventory: Inventory,
    path: string,
    private readonly origin: 'named' | 'found',
  ) {
    this.expected = sectionAt(path);
  }

  get isUsed(): boolean {
    return this.used.size > 0;
  }

  /** The sections that may have lost objects if the file could not be read. */
  get atStake(): SectionName[] {
    const sections = [...this.used, ...announcedSections(this.start)];
    return [...new Set(this.expected ? [this.expected, ...sections] : sections)];
  }

  /** Whether the file has only the one section that its name or its list gives, and could not go on with pods. */
  get isOfOneKind(): boolean {
    return this.atStake.length === 1 && (this.expected !== undefined || this.used.size === 0);
  }

  async read(open: (hooks: ReadHooks) => AsyncIterable<Manifest>): Promise<void> {
    const manifests = open({
      onStart: (text) => (this.start = text),
      onList: (list, count) => this.endList(list, count),
      onUnterminated: () => {
        // People leave out the last line break; programs do not.
        if (!this.isFromApiServer) return;
        throw new Error(
          'stops in the middle of a line, as if cut short: if it is whole, end it with a line break',
        );
      },
      whileWaiting: (item) => detached({ ...readablePart(item), kind: inferredKind(item, this.expected) }),
    });
    for await (const manifest of manifests) this.add(manifest);
    if (this.extent.isClusterInfoOutput && this.lastList !== 'PodList') {
      throw new Error(
        "is cut short: a cluster-info dump ends with a namespace's pods, and this one does not",
      );
    }
    if (this.unidentified && (this.isUsed || this.expected)) throw new Error(this.unidentified);
    if (!this.isUsed && this.origin === 'found') return;
    for (const [kind, count] of this.others) this.inventory.passOver(kind, count);
  }

  private add(manifest: Manifest): void {
    const { status, message, apiVersion } = manifest;
    this.position++;
    this.isFromApiServer ||= isStored(manifest);
    if (manifest.kind === 'Status' && status === 'Failure') {
      throw new Error(`holds an error from the API server instead of a list: ${String(message)}`);
    }
    const kind = manifest.kind || inferredKind(manifest, this.expected);
    const object = manifest.kind ? manifest : { ...manifest, kind };
    const section = typeof kind === 'string' ? sectionOf(apiVersion, kind, nameOf(manifest)) : undefined;
    if (section && 'api_version' in manifest) {
      // Without `nodeName`, every pod would count as pending, and every node as free.
      this.used.add(section);
      throw new Error(
        "has the Python client's field names, such as api_version: save it with sanitize_for_serialization",
      );
    }
    const isFound = this.origin === 'found';
    if (section === 'pods' && isFound && isPodManifest(object)) return this.passOver('Pod manifest');
    if (isSeparable(section) && isFound && section !== this.expected && !isStored(object)) {
      this.passOver(`${kind as string} manifest`);
    } else if (section) {
      this.used.add(section);
      this.inventory.add(section, object, this.position);
    } else {
      const fault = kindFault(object, this.position);
      if (fault && !isFound) throw new Error(fault);
      if (fault) return void (this.unidentified ??= fault);
      this.passOver(kind as string);
    }
    this.noteExtent(object, section);
  }

  private passOver(kind: string): void {
    const count = this.others.get(kind);
    if (count) this.others.set(kind, count + 1);
    else if (this.others.size < MAX_KINDS) this.others.set(detached(kind), 1);
    else throw new Error(`holds more than ${MAX_KINDS} kinds`);
  }

  private noteExtent({ kind, metadata }: Manifest, section: SectionName | undefined): void {
    if (!isRecord(metadata)) return;
    const { nodes, pods, namespaces } = this.extent;
    const [name, uid, namespace] = [metadata.name, metadata.uid, metadata.namespace].map((value) =>
      typeof value === 'string' ? value : undefined,
    );
    const known = kind === 'Namespace' ? name : namespace;
    if (known && !namespaces.has(known) && namespaces.size < MAX_NAMESPACES) namespaces.add(detached(known));
    if (section === 'nodes' && name) nodes.set(detached(`${name} ${uid}`), detached({ name, uid }));
    if (section === 'pods' && namespace) {
      const sum = pods.get(namespace);
      pods.set(sum === undefined ? detached(namespace) : namespace, (sum ?? 0) + crc32(name ?? ''));
    }
  }

  private endList({ apiVersion, kind, metadata }: Manifest, count: number | undefined): void {
    const { extent } = this;
    // Only a list that names its kind can say "none". kubectl prints a bare, empty List on Forbidden too.
    const section = typeof kind === 'string' && sectionOf(apiVersion, kind.replace(/List$/, ''));
    if (section) this.used.add(section);
    // Rancher's support bundles write "null" for every empty string.
    if (isRecord(metadata) && metadata.continue && metadata.continue !== 'null') {
      throw new Error('holds only one page of a list (metadata.continue is set): save the whole list');
    }
    // A list whose items were all passed over does not say "none".
    if (section && (isSeparable(section) ? count === 0 : count !== undefined))
      this.inventory.markListed(section);
    if (section === 'pods') extent.podLists++;
    if (kind !== 'List' || (isRecord(metadata) && metadata.resourceVersion)) extent.trustedLists++;
    if (++extent.lists === 2)
      extent.isClusterInfoOutput = this.lastList === 'NodeList' && kind === 'EventList';
    this.lastList = kind;
  }
}

/** A static pod's manifest, or a chart's test: it describes a pod, and does not show that one exists. */
function isPodManifest(pod: Manifest): boolean {
  const { spec, status } = pod;
  return !isStored(pod) && !(isRecord(spec) && spec.nodeName) && !(isRecord(status) && status.phase);
}

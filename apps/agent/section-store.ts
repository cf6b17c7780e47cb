import { randomBytes } from 'node:crypto';
import type { Section } from '#contracts/snapshot.js';
import { cutWarning } from '#domain/snapshot/cut-warnings.js';

/** Past this many changes, and more of them than the section has objects, the whole section is the cheaper one. */
const MIN_CHANGES_KEPT = 1000;
/** Changes are built in memory, whereas a whole section is streamed. */
const MAX_CHANGES_KEPT = 20_000;

/** One for all stores, so that gzip makes little of a heartbeat's many digests. */
const PROCESS_LABEL = randomBytes(9).toString('base64url');
let storesMade = 0;

export interface Report<Item> {
  section: Exclude<Section<Item>, { items: Item[] }> | { digest: string; itemTexts: Iterable<string> };
  /** To be called once the hub has stored the section. */
  acknowledge?: () => void;
}

/** The content of one section, and which of its parts have changed since the hub last acknowledged it. */
export abstract class SectionStore<Source = never, Item = unknown, Part = unknown> {
  /** Together with the version, it names a content as no other is named, in this process or any other. */
  private readonly label = PROCESS_LABEL + (storesMade++).toString(36);
  private version = 0;
  private acknowledged?: number;
  /** The version at which each part last changed. Absent while the next report will be whole anyway. */
  private touched?: Map<Part, number>;

  /** A warning for each object that was cut down, by `namespace/name`. */
  readonly cuts = new Map<string, string>();

  /** How many Kubernetes objects it holds. */
  abstract readonly size: number;
  /** These two tell whether the section changed. */
  abstract put(object: Source): boolean;
  abstract delete(object: Source): boolean;
  /** The JSON of each item as it is now, even if it is read after later changes. */
  protected abstract itemTexts(): Iterable<string>;
  protected abstract changes(parts: Iterable<Part>): { changed: Item[]; removed: string[] };

  report(): Report<Item> {
    const { version, acknowledged } = this;
    const digest = this.versionTag(version);
    if (acknowledged === version) return { section: { digest } };

    const touched = (this.touched ??= new Map<Part, number>());
    return {
      section:
        acknowledged === undefined
          ? { digest, itemTexts: this.itemTexts() }
          : { digest, base: this.versionTag(acknowledged), ...this.changes(touched.keys()) },
      acknowledge: () => {
        if (this.touched !== touched) return;
        this.acknowledged = version;
        for (const [part, changedAt] of touched) if (changedAt <= version) touched.delete(part);
      },
    };
  }

  /** Makes the next report a whole one. */
  startOver(): void {
    this.acknowledged = undefined;
    this.touched = undefined;
  }

  protected noteCuts(key: string, cuts: string[], subject: () => string): void {
    if (cuts.length > 0) this.cuts.set(key, cutWarning(subject(), cuts));
    else if (this.cuts.size > 0) this.cuts.delete(key);
  }

  protected touch(part: Part): void {
    this.version++;
    if (!this.touched) return;
    this.touched.set(part, this.version);
    if (this.touched.size > Math.min(Math.max(this.size, MIN_CHANGES_KEPT), MAX_CHANGES_KEPT))
      this.startOver();
  }

  /** The wire calls this `digest`, though it is no hash. */
  private versionTag(version: number): string {
    return `${this.label}.${version}`;
  }
}

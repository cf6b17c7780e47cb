import type { Logger } from 'pino';
import { type CutWarnings, MAX_WARNINGS } from '#domain/snapshot/cut-warnings.js';
import { DISABLED } from '#domain/snapshot/section-errors.js';
import type { SectionError, SectionName } from '#domain/snapshot/sections.js';
import type { Report, SectionStore } from './section-store.js';

const STILL_LISTING = { reason: 'Listing', message: 'the first list has not finished' };
/** The API server's own words are in the log. They run to 300 characters, which every heartbeat would repeat. */
const FORBIDDEN = 'the agent lacks the permission';

/** What the agent has to say about one section: nothing yet, its content, or why there is none. */
export class Feed {
  store?: SectionStore;
  error?: SectionError;
  private logged = new Set<string>();
  private rejection?: { error: SectionError; until: number };

  constructor(
    readonly name: SectionName,
    private readonly logger: Logger,
    /** Asks for a push. */
    readonly changed: () => void,
  ) {}

  get isOptional(): boolean {
    return this.name !== 'nodes' && this.name !== 'pods';
  }

  get isSettled(): boolean {
    return this.store !== undefined || this.error !== undefined;
  }

  /** Why the next report will be a failure, if it will. */
  get failure(): SectionError | undefined {
    if (!this.store) return this.error ?? STILL_LISTING;
    return this.rejection && performance.now() < this.rejection.until ? this.rejection.error : undefined;
  }

  serve(store: SectionStore): void {
    if (!this.store) this.logger.info({ section: this.name, objects: store.size }, 'section collected');
    this.store = store;
    this.error = undefined;
    this.changed();
  }

  fail({ reason, message }: SectionError): void {
    const isNews = this.error?.reason !== reason;
    this.store = undefined;
    this.error = { reason, message: this.isOptional && reason === 'Forbidden' ? FORBIDDEN : message };
    if (!isNews) return;
    this.logger.warn({ section: this.name, reason, detail: message }, 'section failed');
    this.changed();
  }

  disable(): void {
    this.error = { reason: DISABLED, message: 'the agent is set to skip them' };
  }

  /** The hub will not take the content. Reporting that for a while lets the other sections through. */
  reject(error: SectionError, milliseconds: number): void {
    this.logger.error(
      { section: this.name, reason: error.reason, detail: error.message },
      'the hub rejected a section',
    );
    this.rejection = { error, until: performance.now() + milliseconds };
  }

  /** Also logs each once, with the object's own name: a pod's does not leave the cluster. */
  addWarningsTo(warnings: CutWarnings): void {
    const cuts = this.store?.cuts ?? new Map<string, string>();
    const logged = new Set<string>();
    for (const [object, detail] of cuts) {
      if (logged.size === MAX_WARNINGS) break;
      if (!this.logged.has(object))
        this.logger.warn({ section: this.name, object, detail }, 'object cut down');
      logged.add(object);
      warnings.add(detail);
    }
    warnings.addUnlisted(cuts.size - logged.size);
    this.logged = logged;
  }

  report(): Report<unknown> {
    const error = this.failure;
    return error ? { section: { error } } : this.store!.report();
  }
}

export type Feeds = Record<SectionName, Feed>;

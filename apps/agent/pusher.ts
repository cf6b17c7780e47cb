import { randomUUID } from 'node:crypto';
import type { FleetgaugeClient } from '#client/client.js';
import { HubError } from '#client/errors.js';
import type { Snapshot } from '#contracts/snapshot.js';
import { CAPABILITIES } from '#domain/snapshot/capabilities.js';
import { CutWarnings } from '#domain/snapshot/cut-warnings.js';
import type { SectionError, SectionName } from '#domain/snapshot/sections.js';
import type { Feeds } from './feed.js';
import type { AgentContext } from './reflector.js';
import type { Report } from './section-store.js';
import { type SnapshotBody, snapshotBody } from './snapshot-body.js';
import { Backoff, pause } from './timing.js';

export interface PushTarget {
  client: FleetgaugeClient;
  cluster: string;
}

/** Sends snapshots, one at a time: soon after a change, and as a heartbeat when there is none. */
export class Pusher {
  /** Why the last push failed, if it did. */
  failure?: string = 'no snapshot has been sent yet';
  private readonly id = randomUUID();
  private sequence = 0;
  private hasNews = false;
  private wake?: () => void;

  constructor(
    private readonly context: Omit<AgentContext, 'api'>,
    private readonly target: PushTarget,
  ) {}

  readonly changed = (): void => {
    this.hasNews = true;
    this.wake?.();
  };

  /** Resolves at the next change, after `milliseconds`, or when the agent stops. */
  async news(milliseconds: number): Promise<void> {
    const { signal } = this.context;
    if (!this.hasNews && !signal.aborted) {
      let timer: NodeJS.Timeout | undefined;
      await new Promise<void>((resolve) => {
        this.wake = resolve;
        timer = setTimeout(resolve, Math.max(0, milliseconds));
        signal.addEventListener('abort', this.changed);
      });
      clearTimeout(timer);
      signal.removeEventListener('abort', this.changed);
    }
    this.hasNews = false;
  }

  async run(feeds: Feeds, facts: () => Snapshot | undefined): Promise<void> {
    const { logger, metrics, signal, timing } = this.context;
    const backoff = new Backoff(timing);
    while (!signal.aborted) {
      const startedAt = performance.now();
      const left = (period: number): number => startedAt + period - performance.now();
      try {
        await this.push(feeds, facts);
        if (this.failure) logger.info('the hub is accepting snapshots');
        this.failure = undefined;
        backoff.reset();
        await this.news(left(timing.heartbeat - timing.coalesce));
        await pause(Math.max(timing.coalesce, left(timing.pushGap)), signal);
      } catch (error) {
        if (signal.aborted) return;
        const { message, status } = error as HubError;
        metrics.pushes.inc({ result: 'failed' });
        if (message !== this.failure) logger.warn({ status, detail: message }, 'push failed');
        this.failure = message;
        await pause(backoff.next(error as HubError), signal);
      }
    }
  }

  private async push(feeds: Feeds, facts: () => Snapshot | undefined): Promise<void> {
    const { metrics, signal } = this.context;
    const { client, cluster } = this.target;
    const postponed = new Map<SectionName, SectionError>();
    // Enough for each section to be asked for whole and then refused. A hub that goes on asking gets the backoff.
    for (let amendmentsLeft = 2 * Object.keys(feeds).length; ; amendmentsLeft--) {
      this.hasNews = false;
      const reports = Object.values(feeds).map((feed): Report<unknown> & { name: SectionName } => {
        const error = postponed.get(feed.name);
        return { name: feed.name, ...(error ? { section: { error } } : feed.report()) };
      });
      const body = await snapshotBody(
        {
          agent: { id: this.id, sequence: ++this.sequence },
          ...facts(),
          capabilities: CAPABILITIES,
          warnings: this.warnings(feeds),
        },
        reports.map(({ name, section }) => [name, section]),
      );
      metrics.pushedBytes.inc(body.gzipped.length);
      const sentAt = performance.now();
      try {
        const { accepted } = await client.pushSnapshot(cluster, body.gzipped, signal);
        if (!accepted) throw new Error('the hub did not accept the snapshot');
      } catch (error) {
        if (amendmentsLeft === 0 || !(error instanceof HubError)) throw error;
        const isAmended =
          error.status === 413 ? this.shrink(feeds, body, error, postponed) : this.amend(feeds, error);
        if (!isAmended) throw error;
        metrics.pushes.inc({ result: 'resent' });
        continue;
      } finally {
        metrics.pushSeconds.inc((performance.now() - sentAt) / 1000);
      }
      for (const { acknowledge } of reports) acknowledge?.();
      metrics.pushes.inc({ result: 'accepted' });
      metrics.lastPush.setToCurrentTime();
      if (postponed.size > 0) this.changed();
      return;
    }
  }

  private warnings(feeds: Feeds): string[] | undefined {
    const warnings = new CutWarnings();
    for (const feed of Object.values(feeds)) feed.addWarningsTo(warnings);
    const list = warnings.list();
    return list.length > 0 ? list : undefined;
  }

  /**
   * After a 413, puts an error in the place of the largest section. If others took up room too, it is sent in the
   * next snapshot, without them. If not, the error stays for a while, so that the hub can show why it has no figures.
   */
  private shrink(
    feeds: Feeds,
    { gzipped, lengths }: SnapshotBody,
    refusal: HubError,
    postponed: Map<SectionName, SectionError>,
  ): boolean {
    const [largest, ...others] = [...lengths]
      .filter(([name]) => !postponed.has(name) && !feeds[name].failure)
      .sort((a, b) => b[1] - a[1]);
    if (!largest) return false;
    const [name, length] = largest;
    const error = {
      reason: 'TooLarge',
      message:
        `a snapshot of ${gzipped.length} gzipped bytes was refused (${refusal.message}): raise the limit on request ` +
        "bodies of the proxy or ingress in front of the hub, or the hub's --max-snapshot-size",
    };
    const lengthOfOthers = others.reduce((sum, [, other]) => sum + other, 0);
    if (lengthOfOthers > length / 10) postponed.set(name, error);
    else feeds[name].reject(error, this.context.timing.rejection);
    return true;
  }

  /** Does what a refusal asks of particular sections, and tells whether it asked anything. */
  private amend(feeds: Feeds, { status, problem: { resend = [], errors = [] } }: HubError): boolean {
    let isAmended = false;
    for (const feed of Object.values(feeds)) {
      const fault = errors.find(({ field }) => field.split('.')[0] === feed.name);
      if (status === 409 && resend.includes(feed.name)) feed.store?.startOver();
      else if (status === 400 && fault)
        feed.reject(
          { reason: 'Rejected', message: `${fault.field}: ${fault.message}` },
          this.context.timing.rejection,
        );
      else continue;
      isAmended = true;
    }
    return isAmended;
  }
}

import type { Observed } from '#domain/cluster/cluster-contents.js';
import { isInFuture } from '#domain/snapshot/clock.js';
import { isOverdue } from '#domain/snapshot/overdue.js';
import { isSilence } from '#domain/summary/conditions.js';
import type { Aspect, ObservationTimes } from '#domain/summary/summary.js';
import type { ClusterRecord } from '#store/repositories/change-feed.js';

export type Age = Omit<Observed<never>, 'value'>;

/** What is stored about one cluster at one revision, and how old each part of it is. */
export class ClusterFacts {
  readonly name: string;
  readonly staleAfterMs: number;
  private readonly isKnownSilent: boolean;
  /** Nearly all aspects are of the latest snapshot, and writing a time costs more than the rest of an age. */
  private latest?: { time: number; text: string };

  constructor(
    readonly record: ClusterRecord,
    readonly revision: number,
    hubStaleAfterMs: number,
    protected times: ObservationTimes,
  ) {
    this.name = record.name;
    this.staleAfterMs = record.staleAfterMs ?? hubStaleAfterMs;
    this.isKnownSilent = record.summary?.conditions.some(isSilence) ?? false;
  }

  get observationTimes(): ObservationTimes {
    return this.times;
  }

  /** Undefined for what has never been observed. */
  ageOf(aspect: Aspect, now: number): Age | undefined {
    const time = this.times[aspect];
    if (time === undefined) return undefined;
    if (this.latest?.time !== time) this.latest = { time, text: new Date(time).toISOString() };
    return { observationTime: this.latest.text, stale: this.isStale(aspect, now) };
  }

  isStale(aspect: Aspect, now: number): boolean {
    return (
      this.times[aspect] !== undefined &&
      (this.isOverdue(now) || !!this.record.summary?.stale.includes(aspect))
    );
  }

  /**
   * With the workers, Redis or Postgres down, nothing else would say that the figures have grown old. Figures that are
   * dated in the future are of unknown age, and count as old too.
   */
  isOverdue(now: number): boolean {
    if (this.isKnownSilent) return false;
    const { heartbeat = now } = this.times;
    return isOverdue(heartbeat, this.staleAfterMs, now) || isInFuture(heartbeat, now);
  }
}

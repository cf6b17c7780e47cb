import { setTimeout as sleep } from 'node:timers/promises';

/** docs/agent.md states these. All are in milliseconds. */
export const TIMING = {
  heartbeat: 10_000,
  /** Changes wait this long for others that belong with them. */
  coalesce: 50,
  /** The least time from the start of one push to the next. */
  pushGap: 800,
  /** A watch without events looks like a dead one until the server ends it, so watches are short. */
  watch: 15_000,
  /** The length of the first watch after a broken one. The API server counts in whole seconds. */
  trialWatch: 2000,
  /** How long past its end a watch may stay silent. */
  watchSlack: 5000,
  /** How long a broken watch has to recover before its section is reported as failed. */
  grace: 5000,
  /** How long the first snapshot waits for the optional sections. */
  optionalWait: 2000,
  /** How long a section that the hub found invalid is reported as failed before it is offered again. */
  rejection: 60_000,
  healthCheck: 5000,
  discovery: 30_000,
  firstRetry: 250,
  longestRetry: 10_000,
  /** For an optional kind that is forbidden or not served, which only an admin can change. */
  longestRefusedRetry: 300_000,
};

const MAX_RETRY_AFTER_SECONDS = 3600;

export type Timing = typeof TIMING;

/** Ends early, and quietly, when the signal aborts. */
export function pause(milliseconds: number, signal: AbortSignal): Promise<void> {
  return sleep(Math.max(0, milliseconds), undefined, { signal }).catch(() => undefined);
}

/** Waits that double, each cut by up to half at random so that a fleet of agents does not retry in step. */
export class Backoff {
  private failures = 0;

  constructor(private readonly timing: Pick<Timing, 'firstRetry' | 'longestRetry'>) {}

  /** Adds the wait that the server asked for. */
  next({ retryAfterSeconds = 0 }: { retryAfterSeconds?: number } = {}): number {
    const { firstRetry, longestRetry } = this.timing;
    const doubled = Math.min(longestRetry, firstRetry * 2 ** this.failures++);
    return Math.min(retryAfterSeconds, MAX_RETRY_AFTER_SECONDS) * 1000 + doubled * (1 - Math.random() / 2);
  }

  reset(): void {
    this.failures = 0;
  }
}

import type { Unsummarised } from '#store/repositories/backlog.js';

/**
 * How long the oldest accepted snapshot has waited for its summary. The inbox's own time cannot tell, since each
 * push moves it. So this notes when it first saw an inbox version unsummarised, until a summary reaches that version.
 */
export class BacklogAge {
  milliseconds = 0;
  private waiting = new Map<number, { version: number; since: number }>();

  /** `now` is from a monotonic clock. */
  update(backlog: readonly Unsummarised[], now: number): void {
    const before = this.waiting;
    this.waiting = new Map();
    this.milliseconds = 0;
    for (const { clusterId, inboxVersion, summarisedVersion } of backlog) {
      const known = before.get(clusterId);
      const oldest =
        known && known.version > summarisedVersion ? known : { version: inboxVersion, since: now };
      this.waiting.set(clusterId, oldest);
      this.milliseconds = Math.max(this.milliseconds, now - oldest.since);
    }
  }
}

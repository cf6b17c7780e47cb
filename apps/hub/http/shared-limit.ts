import { HttpProblem } from './problem.js';

export interface SharedLimitOptions {
  /** What is counted, in the plural, as a refusal names it: "open watches". */
  what: string;
  /** For all callers together. */
  total: number;
  /** The most that one caller may use. */
  share: number;
  /** What a caller may use even when others have used up the total. */
  assured?: number;
  retryAfterSeconds: number;
}

/** A limit on what one process has in use at once, of which each caller gets only a share. */
export class SharedLimit {
  private readonly usedBy = new Map<string, number>();
  private used = 0;

  constructor(private readonly options: SharedLimitOptions) {}

  /** Throws 429 if the amount would take the caller past its share, and 503 if past the total. */
  check(caller: string, amount: number): void {
    const { what, total, share, assured = 0, retryAfterSeconds } = this.options;
    const wanted = (this.usedBy.get(caller) ?? 0) + amount;
    if (wanted > share) {
      throw new HttpProblem(429, `too many ${what}: one caller may have ${share}`, { retryAfterSeconds });
    }
    if (wanted > assured && this.used + amount > total) {
      throw new HttpProblem(503, `too many ${what}: all callers together may have ${total}`, {
        retryAfterSeconds,
      });
    }
  }

  /** Throws as `check` does, and then takes nothing. */
  take(caller: string, amount = 1): void {
    this.check(caller, amount);
    this.add(caller, amount);
  }

  release(caller: string, amount = 1): void {
    this.add(caller, -amount);
  }

  private add(caller: string, amount: number): void {
    const used = (this.usedBy.get(caller) ?? 0) + amount;
    if (used === 0) this.usedBy.delete(caller);
    else this.usedBy.set(caller, used);
    this.used += amount;
  }
}

import { Injectable } from '@nestjs/common';
import { LRUCache } from 'lru-cache';
import { HttpProblem } from '../http/problem.js';
import { HubSettings } from '../settings.js';

const BURST_SECONDS = 2;

/** Keeps each cluster to `--max-snapshot-rate`, with a token bucket. */
@Injectable()
export class RateLimiter {
  private readonly buckets = new LRUCache<string, { tokens: number; at: number }>({ max: 50_000 });

  constructor(private readonly settings: HubSettings) {}

  /** Throws 429 past the rate. */
  admit(cluster: string): void {
    const rate = this.settings.maxSnapshotRate;
    const burst = Math.max(1, rate * BURST_SECONDS);
    const now = performance.now();
    const bucket = this.buckets.get(cluster) ?? { tokens: burst, at: now };
    const tokens = Math.min(burst, bucket.tokens + ((now - bucket.at) / 1000) * rate);
    if (tokens < 1) {
      const retryAfterSeconds = Math.ceil((1 - tokens) / rate);
      throw new HttpProblem(429, `a cluster may send at most ${rate} snapshots a second`, {
        retryAfterSeconds,
      });
    }
    this.buckets.set(cluster, { tokens: tokens - 1, at: now });
  }
}

import { Injectable, type OnApplicationBootstrap } from '@nestjs/common';
import { HttpAdapterHost } from '@nestjs/core';
import type { FastifyInstance, FastifyReply, FastifyRequest } from 'fastify';
import { LRUCache } from 'lru-cache';
import { HttpProblem } from '../http/problem.js';
import { HubSettings } from '../settings.js';

const BURST_SECONDS = 2;
const MAX_IN_FLIGHT = 512;

/** KeyedMutex snapshots away before their bodies are read: past a cluster's rate, or when too many are under way. */
@Injectable()
export class RateLimiter implements OnApplicationBootstrap {
  private readonly buckets = new LRUCache<string, { tokens: number; at: number }>({ max: 50_000 });
  private inFlight = 0;

  constructor(
    private readonly settings: HubSettings,
    private readonly http: HttpAdapterHost,
  ) {}

  onApplicationBootstrap(): void {
    this.http.httpAdapter
      .getInstance<FastifyInstance>()
      .addHook('preParsing', (request, reply, _payload, done) => {
        done(request.routeOptions.config.permission === 'report' ? this.admit(request, reply) : null);
      });
  }

  private admit(request: FastifyRequest, reply: FastifyReply): HttpProblem | null {
    const { name } = request.params as { name: string };
    const rate = this.settings.maxSnapshotRate;
    const burst = Math.max(1, rate * BURST_SECONDS);
    const now = performance.now();
    const bucket = this.buckets.get(name) ?? { tokens: burst, at: now };
    const tokens = Math.min(burst, bucket.tokens + ((now - bucket.at) / 1000) * rate);
    if (tokens < 1) {
      const retryAfterSeconds = Math.ceil((1 - tokens) / rate);
      return new HttpProblem(429, `a cluster may send at most ${rate} snapshots a second`, {
        retryAfterSeconds,
      });
    }
    if (this.inFlight >= MAX_IN_FLIGHT) {
      // Spread out, so that a fleet that reconnects at once does not come back at once.
      const retryAfterSeconds = 1 + Math.floor(Math.random() * 5);
      return new HttpProblem(503, 'the hub is busy with other snapshots', { retryAfterSeconds });
    }
    this.buckets.set(name, { tokens: tokens - 1, at: now });
    if (!reply.raw.closed) {
      this.inFlight++;
      reply.raw.once('close', () => this.inFlight--);
    }
    return null;
  }
}

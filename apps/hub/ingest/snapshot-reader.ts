import { Injectable } from '@nestjs/common';
import type { FastifyReply } from 'fastify';
import { byteCounter } from '../http/byte-counter.js';
import { HttpProblem } from '../http/problem.js';
import { receiveBody } from '../http/receive-body.js';
import { onRequestEnd } from '../http/request-end.js';
import { SharedLimit } from '../http/shared-limit.js';
import { HubSettings } from '../settings.js';
import type { PreparedSnapshot } from './arrival.js';
import { RateLimiter } from './rate-limiter.js';
import { SnapshotParser } from './snapshot-parser.js';

const MAX_UPLOADS_PER_CALLER = 32;
const MAX_RECEIVED = 512;
const MIN_SHARE_BYTES = 16 * 1024 * 1024;

/** Receives and parses snapshots, within each caller's share. A caller here is one token for one cluster. */
@Injectable()
export class SnapshotReader {
  /** No total: uploads that have stalled must not keep anyone else out. */
  private readonly uploads = new SharedLimit({
    what: 'snapshots of this cluster under way',
    total: Infinity,
    share: MAX_UPLOADS_PER_CALLER,
    retryAfterSeconds: 1,
  });
  private readonly inMemory: SharedLimit;
  /** The snapshots that have arrived in full and have not been answered. */
  private received = 0;

  constructor(
    private readonly settings: HubSettings,
    private readonly rates: RateLimiter,
    private readonly parser: SnapshotParser,
  ) {
    const share = Math.max(settings.maxSnapshotBytes, MIN_SHARE_BYTES);
    this.inMemory = new SharedLimit({
      what: 'bytes of snapshots under way',
      total: 2 * share,
      share,
      assured: 64 * 1024,
      retryAfterSeconds: 2,
    });
  }

  async read(reply: FastifyReply): Promise<PreparedSnapshot> {
    const { request } = reply;
    const { name } = request.params as { name: string };
    const caller = `${request.caller.id}/${name}`;
    this.uploads.take(caller);
    onRequestEnd(reply, () => this.uploads.release(caller));
    this.rates.admit(name);

    const count = byteCounter(reply, this.inMemory, caller);
    const body = await receiveBody(request, this.settings.maxSnapshotBytes, count);
    if (this.received >= MAX_RECEIVED) {
      // Spread out, so that a fleet that reconnects at once does not come back at once.
      const retryAfterSeconds = 1 + Math.floor(Math.random() * 5);
      throw new HttpProblem(503, 'the hub is busy with other snapshots', { retryAfterSeconds });
    }
    this.received++;
    onRequestEnd(reply, () => this.received--);
    return this.parser.parse(body, caller, (abort) => onRequestEnd(reply, abort));
  }
}

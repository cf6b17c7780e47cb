import { Controller, Get, Res } from '@nestjs/common';
import { ApiOperation } from '@nestjs/swagger';
import type { FastifyReply } from 'fastify';
import { SummaryQueue } from '#queue/summary-queue.js';
import { CacheSync } from '../fleet/cache-sync.js';
import { HubSettings } from '../settings.js';

const DATABASE_SILENCE_MS = 5000;

@Controller()
export class HealthController {
  constructor(
    private readonly sync: CacheSync,
    private readonly queue: SummaryQueue,
    private readonly settings: HubSettings,
  ) {}

  @Get('livez')
  @ApiOperation({ summary: 'Whether the process answers' })
  live(): { status: string } {
    return { status: 'ok' };
  }

  /** An API process listens only once it has loaded the fleet, and then serves reads through any outage. */
  @Get('readyz')
  @ApiOperation({ summary: 'Whether the process can do its work, with the state of each dependency' })
  ready(@Res() reply: FastifyReply): void {
    const state = (works: boolean): string => (works ? 'ok' : 'failing');
    const database = Date.now() - this.sync.caughtUpAt < DATABASE_SILENCE_MS;
    const queue = this.queue.isConnected;
    const ready = this.settings.role !== 'worker' || (database && queue);
    void reply.status(ready ? 200 : 503).send({
      status: database && queue ? 'ok' : ready ? 'degraded' : 'failing',
      checks: { database: state(database), queue: state(queue) },
    });
  }
}

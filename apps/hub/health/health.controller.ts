import { Controller, Get, Res } from '@nestjs/common';
import { ApiOperation } from '@nestjs/swagger';
import type { FastifyReply } from 'fastify';
import { SendsResult } from '../http/sends-result.js';
import { HubSettings } from '../settings.js';
import { HealthChecks } from './health-checks.js';

@Controller()
export class HealthController {
  constructor(
    private readonly checks: HealthChecks,
    private readonly settings: HubSettings,
  ) {}

  @Get('livez')
  @ApiOperation({ summary: 'Whether the process answers' })
  @SendsResult
  live(): { status: string } {
    return { status: 'ok' };
  }

  /** An api process that has loaded the fleet stays ready through any outage, since it serves reads from memory. */
  @Get('readyz')
  @ApiOperation({ summary: 'Whether the process can do its work, with the state of each dependency' })
  ready(@Res() reply: FastifyReply): void {
    const failures = Object.entries(this.checks.failures());
    const healthy = failures.every(([, failure]) => !failure);
    const ready = healthy || this.settings.role !== 'worker';
    // This route needs no token, so the causes, which name hosts, go to the log only.
    void reply.status(ready ? 200 : 503).send({
      status: healthy ? 'ok' : ready ? 'degraded' : 'failing',
      checks: Object.fromEntries(failures.map(([check, failure]) => [check, failure ? 'failing' : 'ok'])),
    });
  }
}

import { Controller, Get, Optional, Req } from '@nestjs/common';
import type { FastifyRequest } from 'fastify';
import { Registry } from 'prom-client';
import { LongAnswer } from '../http/answers.js';
import { Route } from '../http/route.js';
import type { FleetView } from '../scope/fleet-view.js';
import { FleetMetrics } from './fleet-metrics.js';
import { HubMetrics } from './hub-metrics.js';

@Controller('metrics')
export class MetricsController {
  constructor(
    private readonly metrics: HubMetrics,
    /** A worker has none. */
    @Optional() private readonly figures?: FleetMetrics,
  ) {}

  @Get()
  @Route({ permission: 'read', summary: 'Prometheus metrics', mediaType: 'text/plain' })
  scrape(@Req() { fleet }: FastifyRequest): LongAnswer {
    return new LongAnswer(Registry.PROMETHEUS_CONTENT_TYPE, () => this.text(fleet));
  }

  private async *text(fleet: FleetView): AsyncGenerator<string> {
    yield await this.metrics.registry.metrics();
    if (this.figures) yield* this.figures.text(fleet);
  }
}

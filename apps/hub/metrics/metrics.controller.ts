import { Controller, Get, Optional } from '@nestjs/common';
import { Registry } from 'prom-client';
import { LongAnswer } from '../http/answers.js';
import { Route } from '../http/route.js';
import { FleetMetrics } from './fleet-metrics.js';
import { HubMetrics } from './hub-metrics.js';

@Controller('metrics')
export class MetricsController {
  constructor(
    private readonly metrics: HubMetrics,
    /** A worker has none. */
    @Optional() private readonly fleet?: FleetMetrics,
  ) {}

  @Get()
  @Route({ permission: 'read', summary: 'Prometheus metrics', mediaType: 'text/plain' })
  scrape(): LongAnswer {
    return new LongAnswer(Registry.PROMETHEUS_CONTENT_TYPE, () => this.text());
  }

  private async *text(): AsyncGenerator<string> {
    yield await this.metrics.registry.metrics();
    if (this.fleet) yield* this.fleet.text();
  }
}

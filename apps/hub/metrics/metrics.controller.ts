import { Controller, Get, Header } from '@nestjs/common';
import { Registry } from 'prom-client';
import { Route } from '../http/route.js';
import { HubMetrics } from './hub-metrics.js';

@Controller('metrics')
export class MetricsController {
  constructor(private readonly metrics: HubMetrics) {}

  @Get()
  @Route({ permission: 'read', summary: 'Prometheus metrics', mediaType: 'text/plain' })
  @Header('content-type', Registry.PROMETHEUS_CONTENT_TYPE)
  scrape(): Promise<string> {
    return this.metrics.registry.metrics();
  }
}

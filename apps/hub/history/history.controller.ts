import { Controller, Get, Param, Query, Req } from '@nestjs/common';
import type { FastifyRequest } from 'fastify';
import { clusterParams } from '#contracts/cluster.js';
import {
  type EventList,
  eventListSchema,
  type FleetHistory,
  fleetHistoryQuery,
  fleetHistorySchema,
  historyQuery,
  historySchema,
} from '#contracts/history.js';
import type { ClusterFilter } from '#domain/selection/cluster-filter.js';
import type { LongAnswer } from '../http/answers.js';
import { Route } from '../http/route.js';
import { HistoryService } from './history.service.js';

@Controller('v1')
export class HistoryController {
  constructor(private readonly history: HistoryService) {}

  @Get('clusters/:name/history')
  @Route({ permission: 'read', summary: "A cluster's figures over time", answer: historySchema })
  samples(
    @Req() { fleet }: FastifyRequest,
    @Param({ schema: clusterParams }) { name }: { name: string },
    @Query({ schema: historyQuery }) { since }: { since?: number },
  ): LongAnswer {
    return this.history.samples(fleet, name, since);
  }

  @Get('clusters/:name/events')
  @Route({
    permission: 'read',
    summary: 'Condition changes and collection failures',
    answer: eventListSchema,
  })
  events(
    @Req() { fleet }: FastifyRequest,
    @Param({ schema: clusterParams }) { name }: { name: string },
    @Query({ schema: historyQuery }) { since }: { since?: number },
  ): Promise<EventList> {
    return this.history.events(fleet, name, since);
  }

  @Get('fleet/history')
  @Route({ permission: 'read', summary: 'Sum the selected clusters over time', answer: fleetHistorySchema })
  ofFleet(
    @Req() { fleet }: FastifyRequest,
    @Query({ schema: fleetHistoryQuery }) { since, ...filter }: ClusterFilter & { since?: number },
  ): Promise<FleetHistory> {
    return this.history.ofFleet(fleet, filter, since);
  }
}

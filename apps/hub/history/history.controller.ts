import { Controller, Get, Param, Query } from '@nestjs/common';
import { clusterParams } from '#contracts/cluster.js';
import { type EventList, eventListSchema, historyQuery, historySchema } from '#contracts/history.js';
import type { LongAnswer } from '../http/answers.js';
import { Route } from '../http/route.js';
import { HistoryService } from './history.service.js';

@Controller('v1/clusters/:name')
export class HistoryController {
  constructor(private readonly history: HistoryService) {}

  @Get('history')
  @Route({ permission: 'read', summary: "A cluster's figures over time", answer: historySchema })
  samples(
    @Param({ schema: clusterParams }) { name }: { name: string },
    @Query({ schema: historyQuery }) { since }: { since?: number },
  ): LongAnswer {
    return this.history.samples(name, since);
  }

  @Get('events')
  @Route({
    permission: 'read',
    summary: 'Condition changes and collection failures',
    answer: eventListSchema,
  })
  events(
    @Param({ schema: clusterParams }) { name }: { name: string },
    @Query({ schema: historyQuery }) { since }: { since?: number },
  ): Promise<EventList> {
    return this.history.events(name, since);
  }
}

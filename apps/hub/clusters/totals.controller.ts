import { Controller, Get, Query, Req } from '@nestjs/common';
import type { FastifyRequest } from 'fastify';
import { clusterFilterQuery, fleetTotalsSchema } from '#contracts/cluster-query.js';
import type { ClusterFilter } from '#domain/selection/cluster-filter.js';
import { Route } from '../http/route.js';
import type { TaggedJson } from '../http/tagged-json.js';
import { ClusterListService } from './cluster-list.service.js';

@Controller('v1/fleet')
export class TotalsController {
  constructor(private readonly clusters: ClusterListService) {}

  @Get()
  @Route({ permission: 'read', summary: 'Sum the selected clusters', answer: fleetTotalsSchema })
  get(
    @Req() { fleet }: FastifyRequest,
    @Query({ schema: clusterFilterQuery }) filter: ClusterFilter,
  ): Promise<TaggedJson> {
    return this.clusters.totals(fleet, filter);
  }
}

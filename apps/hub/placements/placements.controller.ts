import { Body, Controller, Post, Req } from '@nestjs/common';
import type { FastifyRequest } from 'fastify';
import {
  type ParsedPlacementRequest,
  type Placement,
  placementRequestSchema,
  placementSchema,
} from '#contracts/placement.js';
import { Access } from '../auth/access.js';
import { Route } from '../http/route.js';
import { requesterOf, TakesIdempotencyKey } from '../reservations/requester.js';
import { PlacementsService } from './placements.service.js';

@Controller('v1/placements')
export class PlacementsController {
  constructor(
    private readonly placements: PlacementsService,
    private readonly access: Access,
  ) {}

  @Post()
  @TakesIdempotencyKey
  @Route({
    permission: 'read',
    summary: 'Select and rank clusters, and divide replicas among them. Reserving needs the scheduler role',
    answer: placementSchema,
  })
  place(
    @Body({ schema: placementRequestSchema }) body: ParsedPlacementRequest,
    @Req() request: FastifyRequest,
  ): Promise<Placement> {
    if (!body.reserve) return this.placements.place(body);
    this.access.require(request.caller, 'reserve');
    return this.placements.reserve(body, body.reserve.ttlSeconds, requesterOf(request));
  }
}

import { Body, Controller, Post, Req } from '@nestjs/common';
import type { FastifyRequest } from 'fastify';
import {
  type ParsedPlacementRequest,
  type Placement,
  placementRequestSchema,
  placementSchema,
} from '#contracts/placement.js';
import { Access } from '../auth/access.js';
import { listAnswer, type LongAnswer } from '../http/answers.js';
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
  ): Promise<LongAnswer | Placement> {
    if (!body.reserve) return this.placements.place(request.fleet, body).then(placementAnswer);
    this.access.require(request.caller, 'reserve');
    return this.placements.reserve(body, requesterOf(request));
  }
}

/** The reasons for rejecting each cluster are what can make the answer large. */
function placementAnswer({ rejected, ...rest }: Placement): LongAnswer {
  return listAnswer({
    field: 'rejected',
    items: rejected,
    rest: () => rest,
    advice: () => 'Every cluster that is not selected was rejected.',
  });
}

import { Body, Controller, Delete, Get, Param, Post, Query, Req } from '@nestjs/common';
import type { FastifyRequest } from 'fastify';
import {
  type GrantedReservation,
  grantedReservationSchema,
  type ParsedReservationRequest,
  renewalSchema,
  type Reservation,
  reservationListQuery,
  reservationListSchema,
  reservationRequestSchema,
  reservationSchema,
} from '#contracts/reservation.js';
import { idParams } from '#contracts/scalars.js';
import type { LongAnswer } from '../http/answers.js';
import { Route } from '../http/route.js';
import { requesterOf, TakesIdempotencyKey } from './requester.js';
import { type ReservationListQuery, ReservationsService } from './reservations.service.js';

type Identified = { id: string };

@Controller('v1/reservations')
export class ReservationsController {
  constructor(private readonly reservations: ReservationsService) {}

  @Post()
  @TakesIdempotencyKey
  @Route({
    permission: 'reserve',
    summary: 'Hold room in a cluster, or get 409',
    status: 201,
    answer: grantedReservationSchema,
  })
  reserve(
    @Body({ schema: reservationRequestSchema }) body: ParsedReservationRequest,
    @Req() request: FastifyRequest,
  ): Promise<GrantedReservation> {
    return this.reservations.reserve(body, requesterOf(request));
  }

  @Get()
  @Route({
    permission: 'read',
    summary: 'List live reservations, oldest first',
    answer: reservationListSchema,
  })
  list(
    @Req() { fleet }: FastifyRequest,
    @Query({ schema: reservationListQuery }) query: ReservationListQuery,
  ): LongAnswer {
    return this.reservations.list(fleet, query);
  }

  @Get(':id')
  @Route({ permission: 'read', summary: 'Get a live reservation', answer: reservationSchema })
  get(
    @Req() { fleet }: FastifyRequest,
    @Param({ schema: idParams }) { id }: Identified,
  ): Promise<Reservation> {
    return this.reservations.get(fleet, id);
  }

  @Post(':id/renew')
  @Route({
    permission: 'reserve',
    summary: "Start a live reservation's TTL again",
    answer: reservationSchema,
  })
  renew(
    @Req() request: FastifyRequest,
    @Param({ schema: idParams }) { id }: Identified,
    @Body({ schema: renewalSchema.default({}) }) { ttlSeconds }: { ttlSeconds?: number },
  ): Promise<Reservation> {
    return this.reservations.renew(request, id, ttlSeconds);
  }

  @Delete(':id')
  @Route({ permission: 'reserve', summary: 'Release a reservation' })
  release(@Req() request: FastifyRequest, @Param({ schema: idParams }) { id }: Identified): Promise<void> {
    return this.reservations.release(request, id);
  }
}

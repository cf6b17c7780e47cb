import { Body, Controller, Post, Req } from '@nestjs/common';
import type { FastifyRequest } from 'fastify';
import { fitAnswerSchema, fitRequestSchema, type ParsedFitRequest } from '#contracts/fit.js';
import type { LongAnswer } from '../http/answers.js';
import { Route } from '../http/route.js';
import { FitService } from './fit.service.js';

@Controller('v1/fit')
export class FitController {
  constructor(private readonly fits: FitService) {}

  @Post()
  @Route({
    permission: 'read',
    summary: 'Count how many replicas fit in each cluster',
    answer: fitAnswerSchema,
  })
  fit(
    @Req() { fleet }: FastifyRequest,
    @Body({ schema: fitRequestSchema }) request: ParsedFitRequest,
  ): LongAnswer {
    return this.fits.inFleet(fleet, request);
  }
}

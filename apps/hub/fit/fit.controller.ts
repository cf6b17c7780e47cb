import { Body, Controller, Post } from '@nestjs/common';
import { type FitAnswer, fitAnswerSchema, fitRequestSchema, type ParsedFitRequest } from '#contracts/fit.js';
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
  fit(@Body({ schema: fitRequestSchema }) request: ParsedFitRequest): FitAnswer {
    return this.fits.inFleet(request);
  }
}

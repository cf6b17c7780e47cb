import { Controller, Get, Query, Req } from '@nestjs/common';
import type { FastifyRequest } from 'fastify';
import { usageQuery, usageSchema } from '#contracts/usage.js';
import type { LongAnswer } from '../http/answers.js';
import { Route } from '../http/route.js';
import { type UsageQuery, UsageService } from './usage.service.js';

@Controller('v1/usage')
export class UsageController {
  constructor(private readonly usage: UsageService) {}

  @Get()
  @Route({ permission: 'read', summary: 'Sum what pods request, by namespace or label', answer: usageSchema })
  get(
    @Req() { fleet }: FastifyRequest,
    @Query({ schema: usageQuery }) query: UsageQuery,
  ): Promise<LongAnswer> {
    return this.usage.sum(fleet, query);
  }
}

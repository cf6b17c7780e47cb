import { Body, Controller, Get, Post, Query, Req } from '@nestjs/common';
import type { FastifyRequest } from 'fastify';
import {
  applyRequestSchema,
  applyResultSchema,
  type ParsedApplyRequest,
  registrationListSchema,
} from '#contracts/apply.js';
import { pageQuery } from '#contracts/cluster.js';
import type { ClusterFilter } from '#domain/selection/cluster-filter.js';
import type { LongAnswer } from '../http/answers.js';
import { Route } from '../http/route.js';
import { ApplyService } from './apply.service.js';

const registrationQuery = pageQuery.pick({ labelSelector: true });

@Controller('v1')
export class ApplyController {
  constructor(private readonly declared: ApplyService) {}

  @Post('apply')
  @Route({
    permission: 'administer',
    summary: 'Make clusters and node groups as they are given, all or none',
    answer: applyResultSchema,
    maxBodyBytes: 8 * 1024 * 1024,
  })
  apply(
    @Body({ schema: applyRequestSchema }) body: ParsedApplyRequest,
    @Req() request: FastifyRequest,
  ): Promise<LongAnswer> {
    return this.declared.apply(request, body);
  }

  @Get('registrations')
  @Route({
    permission: 'administer',
    summary: "List what is declared of each cluster, with its agent's identity",
    answer: registrationListSchema,
  })
  registrations(
    @Query({ schema: registrationQuery }) { labelSelector }: ClusterFilter,
    @Req() { fleet }: FastifyRequest,
  ): LongAnswer {
    return this.declared.registrations(fleet, labelSelector);
  }
}

import { Controller, Get, Query } from '@nestjs/common';
import { auditListSchema, auditQuery } from '#contracts/audit.js';
import type { LongAnswer } from '../http/answers.js';
import { Route } from '../http/route.js';
import { type AuditQuery, AuditService } from './audit.service.js';

@Controller('v1/audit')
export class AuditController {
  constructor(private readonly audit: AuditService) {}

  @Get()
  @Route({
    permission: 'administer',
    summary: 'List who changed what, newest first',
    answer: auditListSchema,
  })
  list(@Query({ schema: auditQuery }) query: AuditQuery): Promise<LongAnswer> {
    return this.audit.list(query);
  }
}

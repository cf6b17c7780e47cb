import { Controller, Get, Query, Res } from '@nestjs/common';
import type { FastifyReply } from 'fastify';
import { z } from 'zod';
import { revisionText, watchQuery } from '#contracts/cluster-query.js';
import { Route } from '../http/route.js';
import { validated } from '../http/validation.pipe.js';
import { WatchService } from './watch.service.js';

type WatchQuery = z.output<typeof watchQuery>;

const headersSchema = z.object({ 'last-event-id': revisionText.optional() });

@Controller('v1/watch')
export class WatchController {
  constructor(private readonly watches: WatchService) {}

  @Get()
  @Route({ permission: 'read', summary: 'Follow changes to clusters', mediaType: 'text/event-stream' })
  watch(@Query({ schema: watchQuery }) query: WatchQuery, @Res() reply: FastifyReply): Promise<void> {
    // A browser that reconnects repeats the first URL, so the header is the later of the two.
    const since = validated(headersSchema, reply.request.headers)['last-event-id'] ?? query.since;
    return this.watches.open(query, since, reply);
  }
}

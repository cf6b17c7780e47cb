import { Body, Controller, Param, Post } from '@nestjs/common';
import { ApiBody, type SchemaObject } from '@nestjs/swagger';
import { z } from 'zod';
import { clusterParams } from '#contracts/cluster.js';
import { type Receipt, receiptSchema, snapshotSchema } from '#contracts/snapshot.js';
import { Route } from '../http/route.js';
import type { PreparedSnapshot } from './arrival.js';
import { IngestService } from './ingest.service.js';

const documentedBody = z.toJSONSchema(snapshotSchema, { target: 'openapi-3.0', io: 'input' }) as SchemaObject;

@Controller('v1/clusters/:name/snapshots')
export class IngestController {
  constructor(private readonly ingest: IngestService) {}

  /** The SnapshotReader has validated and prepared the body. */
  @Post()
  @ApiBody({ schema: documentedBody })
  @Route({
    permission: 'report',
    summary: 'Push a snapshot, plain or gzip',
    status: 202,
    answer: receiptSchema,
  })
  push(
    @Param({ schema: clusterParams }) { name }: { name: string },
    @Body() snapshot: PreparedSnapshot,
  ): Promise<Receipt> {
    return this.ingest.accept(name, snapshot);
  }
}

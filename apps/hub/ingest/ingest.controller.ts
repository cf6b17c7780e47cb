import { Body, Controller, Param, Post } from '@nestjs/common';
import { clusterParams } from '#contracts/cluster.js';
import { parsedBy } from '#contracts/scalars.js';
import { type Receipt, receiptSchema, snapshotSchema } from '#contracts/snapshot.js';
import { Route } from '../http/route.js';
import { type PreparedSnapshot, prepareSnapshot } from './arrival.js';
import { IngestService } from './ingest.service.js';

const preparedSnapshot = snapshotSchema.transform(parsedBy(prepareSnapshot));

@Controller('v1/clusters/:name/snapshots')
export class IngestController {
  constructor(private readonly ingest: IngestService) {}

  @Post()
  @Route({
    permission: 'report',
    summary: 'Push a snapshot, plain or gzip',
    status: 202,
    answer: receiptSchema,
  })
  push(
    @Param({ schema: clusterParams }) { name }: { name: string },
    @Body({ schema: preparedSnapshot }) snapshot: PreparedSnapshot,
  ): Promise<Receipt> {
    return this.ingest.accept(name, snapshot);
  }
}

import { Injectable } from '@nestjs/common';
import { z } from 'zod';
import type { pageQuery } from '#contracts/cluster.js';
import { matchesLabels } from '#domain/label-selector.js';
import { Fleet } from '../fleet/fleet.js';
import { decodeContinue, encodeContinue, firstPage } from '../http/paging.js';
import { TaggedJson } from '../http/tagged-json.js';

export type ClusterListQuery = z.output<typeof pageQuery>;

const positionSchema = z.object({ name: z.string(), revision: z.int() });

@Injectable()
export class ClusterListService {
  constructor(private readonly fleet: Fleet) {}

  list(query: ClusterListQuery): TaggedJson {
    const now = Date.now();
    const after = decodeContinue(query.continue, positionSchema);
    // Every page gives the first one's revision, so that a watch from it covers what changed while paging.
    const revision = after?.revision ?? this.fleet.revision;
    const members = this.fleet
      .list()
      .filter(
        ({ name, record }) =>
          name > (after?.name ?? '') && matchesLabels(query.labelSelector ?? [], record.labels),
      );
    const { page, last } = firstPage(members, query.limit);
    const rest = {
      revision: String(revision),
      continue: last && encodeContinue({ name: last.name, revision }),
    };
    const items = page.map((member) => member.json(now).json).join(',');
    return new TaggedJson(`{"items":[${items}],${JSON.stringify(rest).slice(1)}`);
  }
}

import { Injectable } from '@nestjs/common';
import type { z } from 'zod';
import type { registrationSchema } from '#contracts/cluster.js';
import { InvalidInput } from '#domain/invalid-input.js';
import { own } from '#domain/lookup.js';
import { sortedBy, sortedEntries, sortedRecord } from '#domain/ordering.js';
import { isReservedProperty } from '#domain/summary/properties.js';
import type { Registration } from '#store/repositories/clusters.js';
import { Store } from '#store/store.js';
import { FleetCache } from '../fleet/fleet-cache.js';
import { CacheSync } from '../fleet/cache-sync.js';
import { JsonAnswer } from '../http/answers.js';
import { HttpProblem } from '../http/problem.js';
import { Log } from '../log.js';
import { meetsIfMatch } from './cluster-etag.js';
import { ClusterListService } from './cluster-list.service.js';

export type RegistrationRequest = z.output<typeof registrationSchema>;

@Injectable()
export class RegistryService {
  constructor(
    private readonly store: Store,
    private readonly fleet: FleetCache,
    private readonly sync: CacheSync,
    private readonly clusters: ClusterListService,
    private readonly log: Log,
  ) {}

  async put(name: string, request: RegistrationRequest, ifMatch?: string): Promise<JsonAnswer> {
    const { labels, taints, staleAfter, properties } = request;
    const now = new Date();
    // Sorted, so that the same registration in another order is no change.
    const fields: Partial<Registration> = {
      labels: labels && sortedRecord(labels),
      taints: taints && sortedBy(taints, (taint) => JSON.stringify(taint)),
      properties: properties && this.dated(name, properties, now),
      staleAfterMs: staleAfter,
    };
    const outcome =
      ifMatch === undefined
        ? await this.store.clusters.put(name, fields, now)
        : await this.updateIfMatch(name, fields, ifMatch);
    if (outcome === 'created') this.log.logger.info({ cluster: name }, 'cluster registered');
    await this.sync.catchUp();
    const { json, etag } = this.clusters.get(name);
    return JsonAnswer.ofPut(outcome, json, etag);
  }

  async remove(name: string): Promise<void> {
    if (!(await this.store.clusters.remove(name))) throw HttpProblem.unknownCluster(name);
    this.log.logger.info({ cluster: name }, 'cluster removed');
    await this.sync.catchUp();
  }

  async rebind(name: string): Promise<void> {
    if (!(await this.store.clusters.forgetUid(name))) throw HttpProblem.unknownCluster(name);
    this.log.logger.info({ cluster: name }, 'cluster UID forgotten');
  }

  private async updateIfMatch(
    name: string,
    fields: Partial<Registration>,
    ifMatch: string,
  ): Promise<'updated'> {
    if (await this.store.clusters.updateIf(name, fields, (stored) => meetsIfMatch(ifMatch, stored))) {
      return 'updated';
    }
    // So that the caller's next read from this process shows the change.
    await this.sync.catchUp();
    throw new HttpProblem(412, `"${name}" has been edited or removed since it had this ETag: get it again`);
  }

  /** A custom property keeps its time for as long as its value stays the same. */
  private dated(cluster: string, properties: Record<string, string>, now: Date): Registration['properties'] {
    const before = this.fleet.clusters.get(cluster)?.record.properties;
    return Object.fromEntries(
      sortedEntries(Object.entries(properties)).map(([name, value]) => {
        if (isReservedProperty(name))
          throw new InvalidInput('the hub sets this property', `properties.${name}`);
        const old = own(before, name);
        return [name, old?.value === value ? old : { value, setAt: now.toISOString() }];
      }),
    );
  }
}

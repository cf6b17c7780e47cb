import { Injectable } from '@nestjs/common';
import type { z } from 'zod';
import type { Cluster, registrationSchema } from '#contracts/cluster.js';
import { InvalidInput } from '#domain/invalid-input.js';
import { own } from '#domain/lookup.js';
import { sortedBy, sortedEntries, sortedRecord } from '#domain/ordering.js';
import { isReservedProperty } from '#domain/summary/properties.js';
import type { Registration } from '#store/repositories/clusters.js';
import { Store } from '#store/store.js';
import { FleetCache } from '../fleet/fleet-cache.js';
import { CacheSync } from '../fleet/cache-sync.js';
import { HttpProblem } from '../http/problem.js';
import { Log } from '../log.js';

export type RegistrationRequest = z.output<typeof registrationSchema>;

@Injectable()
export class RegistryService {
  constructor(
    private readonly store: Store,
    private readonly fleet: FleetCache,
    private readonly sync: CacheSync,
    private readonly log: Log,
  ) {}

  async put(name: string, request: RegistrationRequest): Promise<{ created: boolean; cluster: Cluster }> {
    const { labels, taints, staleAfter, properties } = request;
    const now = new Date();
    // Sorted, so that the same registration in another order is no change.
    const fields: Partial<Registration> = {
      labels: labels && sortedRecord(labels),
      taints: taints && sortedBy(taints, (taint) => JSON.stringify(taint)),
      properties: properties && this.dated(name, properties, now),
      staleAfterMs: staleAfter,
    };
    const created = (await this.store.clusters.put(name, fields, now)) === 'created';
    if (created) this.log.logger.info({ cluster: name }, 'cluster registered');
    await this.sync.catchUp();
    return { created, cluster: this.fleet.get(name).document(Date.now()) };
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

  /** A custom property is as old as its value. */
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

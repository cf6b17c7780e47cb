import { Injectable } from '@nestjs/common';
import type { z } from 'zod';
import type { registrationSchema } from '#contracts/cluster.js';
import {
  customPropertiesIn,
  settingsIn,
  type StoredProperties,
  storedProperties,
} from '#domain/cluster/cluster-settings.js';
import { InvalidInput } from '#domain/invalid-input.js';
import { own } from '#domain/lookup.js';
import { checkDeclaredPools } from '#domain/node-pools/declared.js';
import { canonicalJson, sortedBy, sortedEntries, sortedRecord } from '#domain/ordering.js';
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
type FieldsFor = (stored: Registration | undefined) => Partial<Registration>;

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
    const now = new Date();
    if (request.nodePools)
      checkDeclaredPools(request.nodePools, this.fleet.clusters.get(name)?.replica.nodes);
    const fieldsFor: FieldsFor = (stored) => fieldsOf(request, stored?.properties ?? {}, now);
    const outcome =
      ifMatch === undefined
        ? await this.upsert(name, fieldsFor, now)
        : await this.updateIfMatch(name, fieldsFor, ifMatch);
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

  /** Properties and settings share a column, so a write of one has to carry the other over from the row as it is. */
  private async upsert(name: string, fieldsFor: FieldsFor, now: Date): Promise<'created' | 'updated'> {
    const { clusters } = this.store;
    const fields = fieldsFor(this.fleet.clusters.get(name)?.record);
    if (fields.properties && (await clusters.updateIf(name, fieldsFor, () => true))) return 'updated';
    return clusters.put(name, fields, now);
  }

  private async updateIfMatch(name: string, fieldsFor: FieldsFor, ifMatch: string): Promise<'updated'> {
    if (await this.store.clusters.updateIf(name, fieldsFor, (stored) => meetsIfMatch(ifMatch, stored))) {
      return 'updated';
    }
    // So that the caller's next read from this process shows the change.
    await this.sync.catchUp();
    throw new HttpProblem(412, `"${name}" has been edited or removed since it had this ETag: get it again`);
  }
}

function fieldsOf(request: RegistrationRequest, stored: StoredProperties, now: Date): Partial<Registration> {
  const { labels, taints, staleAfter, properties, extendedResourceToleration, nodePools } = request;
  const custom = properties ? dated(properties, stored, now) : customPropertiesIn(stored);
  const settings =
    extendedResourceToleration === undefined
      ? settingsIn(stored)
      : { extendedResourceToleration: extendedResourceToleration ?? undefined };
  const isEither = properties !== undefined || extendedResourceToleration !== undefined;
  // Sorted, so that the same registration in another order is no change.
  return {
    labels: labels && sortedRecord(labels),
    taints: taints && sortedBy(taints, (taint) => JSON.stringify(taint)),
    properties: isEither ? storedProperties(custom, settings) : undefined,
    staleAfterMs: staleAfter,
    nodePools:
      nodePools && (JSON.parse(canonicalJson(sortedBy(nodePools, ({ name }) => name))) as typeof nodePools),
  };
}

/** A custom property keeps its time for as long as its value stays the same. */
function dated(properties: Record<string, string>, before: StoredProperties, now: Date): StoredProperties {
  return Object.fromEntries(
    sortedEntries(Object.entries(properties)).map(([name, value]) => {
      if (isReservedProperty(name))
        throw new InvalidInput('the hub sets this property', `properties.${name}`);
      const old = own(before, name);
      return [name, old?.value === value ? old : { value, setAt: now.toISOString() }];
    }),
  );
}

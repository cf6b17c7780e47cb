import { Injectable } from '@nestjs/common';
import type { ParsedRegistration } from '#contracts/cluster.js';
import { Store } from '#store/store.js';
import type { Asker } from '../auth/caller.js';
import { meetsIfMatch } from '../clusters/cluster-etag.js';
import { ClusterListService } from '../clusters/cluster-list.service.js';
import { CacheSync } from '../fleet/cache-sync.js';
import { JsonAnswer } from '../http/answers.js';
import { HttpProblem } from '../http/problem.js';
import { putClusters, removeClusters } from './cluster-edits.js';

/** Edits to one cluster at a time. */
@Injectable()
export class RegistryService {
  constructor(
    private readonly store: Store,
    private readonly sync: CacheSync,
    private readonly clusters: ClusterListService,
  ) {}

  async put(
    { caller, fleet }: Asker,
    name: string,
    fields: ParsedRegistration,
    ifMatch?: string,
  ): Promise<JsonAnswer> {
    const applied = await this.store.registry.edit(caller, async (edit) => {
      if (
        ifMatch !== undefined &&
        !(await edit.clusters([name])).some((stored) => meetsIfMatch(ifMatch, stored))
      )
        return undefined;
      return (await putClusters(edit, [{ name, fields, nodes: fleet.find(name)?.replica.nodes }]))[0];
    });
    // Also before a refusal, so that the caller's next read from this process shows the other's change.
    await this.sync.catchUp();
    if (!applied)
      throw new HttpProblem(412, `"${name}" has been edited or removed since it had this ETag: get it again`);
    const { json, etag } = this.clusters.get(fleet, name);
    return JsonAnswer.ofPut(applied.outcome === 'created', json, etag);
  }

  async remove({ caller }: Asker, name: string): Promise<void> {
    const removed = await this.store.registry.edit(caller, (edit) => removeClusters(edit, [name]));
    if (removed.length === 0) throw HttpProblem.unknownCluster(name);
    await this.sync.catchUp();
  }

  rebind({ caller }: Asker, name: string): Promise<void> {
    return this.store.registry.edit(caller, async (edit) => {
      if (!(await edit.forgetUid(name))) throw HttpProblem.unknownCluster(name);
      edit.record({ action: 'cluster.rebind', target: `cluster/${name}`, cluster: name });
    });
  }
}

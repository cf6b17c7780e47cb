import { Injectable } from '@nestjs/common';
import type { ParsedApplyRequest } from '#contracts/apply.js';
import { InvalidInput } from '#domain/invalid-input.js';
import { matchesLabels, parseLabelSelector } from '#domain/kubernetes/label-selector.js';
import type { Requirement } from '#domain/kubernetes/objects.js';
import { checkMembers } from '#domain/node-groups/members.js';
import { fieldsOf, whole } from '#domain/registry/registration.js';
import type { RegistryEdit } from '#store/repositories/registry.js';
import { Store } from '#store/store.js';
import type { Asker } from '../auth/caller.js';
import { CacheSync } from '../fleet/cache-sync.js';
import { listAnswer, type LongAnswer } from '../http/answers.js';
import type { FleetView } from '../scope/fleet-view.js';
import { TimeSlice } from '../time-slice.js';
import { type Applied, putClusters, removeClusters } from './cluster-edits.js';
import { putNodeGroups } from './node-group-edits.js';

/** Clusters and node groups as a whole, all or none. */
@Injectable()
export class ApplyService {
  constructor(
    private readonly store: Store,
    private readonly sync: CacheSync,
  ) {}

  async apply({ caller, fleet }: Asker, request: ParsedApplyRequest): Promise<LongAnswer> {
    const { clusters, nodeGroups, prune, dryRun } = request;
    const slice = new TimeSlice();
    for (const { name, members } of nodeGroups) {
      await slice.run(checkMembers(members)).catch((error: unknown) => {
        throw error instanceof InvalidInput ? about(`node group ${name}`, error) : error;
      });
    }
    const edits = clusters.map(({ name, ...fields }) => ({
      name,
      fields: whole(fields),
      nodes: fleet.find(name)?.replica.nodes,
    }));
    const work = async (edit: RegistryEdit): Promise<Applied[]> => {
      // First, so that a cluster that is renamed can keep its agent's identity.
      const pruned = prune ? await removeClusters(edit, await leftOver(edit, prune, clusters)) : [];
      return [
        ...(await putClusters(edit, edits, (fault, name) => about(`cluster ${name}`, fault))),
        ...(await putNodeGroups(
          edit,
          nodeGroups.map(({ name, ...spec }) => ({ name, spec })),
        )),
        ...pruned,
      ];
    };
    const items = await (dryRun
      ? this.store.registry.rehearse(caller, work)
      : this.store.registry.edit(caller, work));
    await this.sync.catchUp();
    return listAnswer({ items, rest: () => ({ dryRun }), advice: () => 'The rest were treated alike.' });
  }

  registrations(fleet: FleetView, labelSelector?: Requirement[]): LongAnswer {
    return listAnswer({
      items: fleet.select({ labelSelector }, Date.now()),
      json: ({ name, record }) => JSON.stringify({ name, ...fieldsOf(record) }),
      advice: () => 'Select fewer clusters.',
    });
  }
}

async function leftOver(
  edit: RegistryEdit,
  selector: string,
  given: readonly { name: string }[],
): Promise<string[]> {
  const [requirements, kept] = [parseLabelSelector(selector), new Set(given.map(({ name }) => name))];
  return (await edit.labels()).flatMap(({ name, labels }) =>
    !kept.has(name) && matchesLabels(requirements, labels) ? name : [],
  );
}

function about(subject: string, { message, field }: InvalidInput): InvalidInput {
  return new InvalidInput([subject, field, message].filter(Boolean).join(': '));
}

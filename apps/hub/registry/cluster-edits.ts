// Edits to clusters, within a RegistryEdit. Each is checked, compared with what is stored, and recorded.
import type { ApplyResult } from '#contracts/apply.js';
import { sharingAnIdentity } from '#domain/access/agent-identity.js';
import type { NodeSet } from '#domain/cluster/node-set.js';
import { InvalidInput } from '#domain/invalid-input.js';
import { checkDeclaredPools } from '#domain/node-pools/declared.js';
import { clusterChanges, clusterEvents } from '#domain/registry/changes.js';
import { BLANK, edited, type Registration, type RegistrationFields } from '#domain/registry/registration.js';
import type { RegistryEdit } from '#store/repositories/registry.js';
import { checkKeys } from '../auth/service-accounts.js';
import { HttpProblem } from '../http/problem.js';
import { TimeSlice } from '../time-slice.js';

export type Applied = ApplyResult['items'][number];

export interface ClusterEdit {
  name: string;
  fields: RegistrationFields;
  /** The cluster's, if it has reported any. */
  nodes?: NodeSet;
}

/** Registers or updates each. `explain` adds to a refusal which cluster it is about. */
export async function putClusters(
  edit: RegistryEdit,
  wanted: readonly ClusterEdit[],
  explain: (fault: InvalidInput, cluster: string) => InvalidInput = (fault) => fault,
): Promise<Applied[]> {
  const [now, slice] = [new Date(), new TimeSlice()];
  const stored = new Map(
    (await edit.clusters(wanted.map(({ name }) => name))).map((each) => [each.name, each]),
  );
  const writes: Record<'create' | 'update', (Registration & { name: string })[]> = { create: [], update: [] };
  const applied: Applied[] = [];
  for (const each of wanted) {
    const { name } = each;
    const before = stored.get(name);
    try {
      const after = edited(before ?? BLANK, each.fields, now);
      const changes = clusterChanges(before ?? BLANK, after);
      const outcome = !before ? 'created' : changes.length > 0 ? 'updated' : 'unchanged';
      applied.push({ kind: 'cluster', name, outcome, changes });
      if (outcome !== 'unchanged') {
        check(each, changes);
        const verb = before ? 'update' : 'create';
        writes[verb].push({ name, ...after });
        clusterEvents(name, verb, changes).forEach(edit.record);
      }
    } catch (error) {
      throw error instanceof InvalidInput ? explain(error, name) : error;
    }
    await slice.pause();
  }
  await edit.createClusters(writes.create, now);
  await edit.updateClusters(writes.update);
  if (applied.some(({ changes }) => touches(changes, 'agent.'))) await refuseSharedIdentities(edit);
  return applied;
}

/** Leaves out those that are not registered. */
export async function removeClusters(edit: RegistryEdit, names: readonly string[]): Promise<Applied[]> {
  return (await edit.removeClusters(names)).map(({ name, tokens, reservations, ...registration }) => {
    const changes = clusterChanges(registration, BLANK);
    edit.record({
      action: 'cluster.delete',
      target: `cluster/${name}`,
      cluster: name,
      details: { changes, tokens, reservations },
    });
    return { kind: 'cluster', name, outcome: 'pruned', changes };
  });
}

const touches = (changes: Applied['changes'], prefix: string): boolean =>
  changes.some(({ field }) => field.startsWith(prefix));

/** Pools that stay as they are pass, although the cluster may have outgrown them since. */
function check({ fields, nodes }: ClusterEdit, changes: Applied['changes']): void {
  if (touches(changes, 'nodePools.')) checkDeclaredPools(fields.nodePools ?? [], nodes);
  checkKeys(fields.agent?.serviceAccount?.jwks?.keys ?? []);
}

async function refuseSharedIdentities(edit: RegistryEdit): Promise<void> {
  const [one, other] = sharingAnIdentity(await edit.agents()) ?? [];
  const message = `"${one}" and "${other}" would have the same identity, so either could report for the other`;
  if (one) throw HttpProblem.ofFields([{ field: 'agent', message }], 409);
}

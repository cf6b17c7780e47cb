// Edits to node groups, within a RegistryEdit.
import { InvalidInput } from '#domain/invalid-input.js';
import type { HyperNode } from '#domain/kubernetes/objects.js';
import { checkHierarchy } from '#domain/node-groups/hierarchy.js';
import { changesBetween } from '#domain/registry/changes.js';
import type { NodeGroupRecord, RegistryEdit } from '#store/repositories/registry.js';
import { hyperNodeOf } from '../node-groups/group-definitions.js';
import type { Applied } from './cluster-edits.js';

const MAX_GROUPS = 1000;

/** Defines or replaces each. Their members have been checked. */
export async function putNodeGroups(
  edit: RegistryEdit,
  wanted: readonly NodeGroupRecord[],
): Promise<Applied[]> {
  if (wanted.length === 0) return [];
  const stored = new Map((await edit.nodeGroups()).map((group) => [group.name, group]));
  const names = new Set(wanted.map(({ name }) => name));
  const all = [...wanted, ...[...stored.values()].filter(({ name }) => !names.has(name))];
  if (all.length > MAX_GROUPS) throw new InvalidInput(`a hub holds at most ${MAX_GROUPS} node groups`);
  checkHierarchy(all.map(nestingOf));

  const applied = wanted.map(({ name, spec }): Applied => {
    const before = stored.get(name);
    const changes = changesBetween({ ...before?.spec }, { ...spec });
    if (changes.length === 0) return { kind: 'node-group', name, outcome: 'unchanged', changes };
    edit.record({
      action: `node-group.${before ? 'update' : 'create'}`,
      target: `node-group/${name}`,
      details: { changes },
    });
    return { kind: 'node-group', name, outcome: before ? 'updated' : 'created', changes };
  });
  await edit.putNodeGroups(wanted.filter((_group, index) => applied[index]!.outcome !== 'unchanged'));
  return applied;
}

/** False if there is none. */
export async function removeNodeGroup(edit: RegistryEdit, name: string): Promise<boolean> {
  const wasThere = await edit.removeNodeGroup(name);
  if (wasThere) edit.record({ action: 'node-group.delete', target: `node-group/${name}` });
  return wasThere;
}

/** The group without its nodes, which have no part in a cycle and whose patterns are slow to compile. */
function nestingOf({ name, spec }: NodeGroupRecord): HyperNode {
  return hyperNodeOf({ name, spec: { members: spec.members?.filter(({ type }) => type === 'HyperNode') } });
}

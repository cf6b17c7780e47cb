import type { Section, Snapshot } from '#contracts/snapshot.js';
import { PERMANENT_NAMESPACES } from '#domain/kubernetes/class-objects.js';
import type { Node } from '#domain/kubernetes/objects.js';
import { CAPABILITIES } from '#domain/snapshot/capabilities.js';
import { type IdenticalPods, UNBOUND } from '#domain/snapshot/identical-pods.js';
import { OBJECT_SECTIONS, type SectionItems, type SectionName } from '#domain/snapshot/sections.js';
import { DUMP_COMMAND, KINDS_WHERE_SERVED } from './dump-command.js';
import type { Inventory } from './inventory.js';

const LISTED_BY = { nodes: 'kubectl get nodes -o json', pods: 'kubectl get pods -A -o json' };

/**
 * The snapshot that the input supports, and what its user should know about it. With `allowPartial`, a section is
 * sent although the dump says that some of it could not be collected.
 */
export function snapshotOf(
  inventory: Inventory,
  allowPartial = false,
): { snapshot: Snapshot; warnings: string[] } {
  const { counts, repeats, collectionErrors, damagedFiles } = inventory;
  if (!counts.has('nodes') && !counts.has('pods')) throw new Error(nothingFound(inventory));
  const warnings: string[] = [];
  /** These go to the hub too, since whoever reads the figures does not see this terminal. */
  const omissions: string[] = [];

  function sectionOf(name: SectionName): Section<SectionItems[SectionName]> | undefined {
    const fault = inventory.faults.get(name);
    if (fault) {
      warnings.push(`the ${name} cannot be read, so they are reported as failed (${fault.message})`);
      return { error: fault };
    }
    const partial = name === 'namespaces' && counts.has(name) && missingNamespaces(inventory);
    if (partial) {
      // A must-gather gets its warning for the pods.
      if (!inventory.coverage.isMustGather)
        warnings.push(`${partial}, so the namespaces are reported as failed`);
      return { error: { reason: 'Incomplete', message: partial } };
    }
    const error = collectionErrors.get(name);
    if (error !== undefined) {
      const message = `the dump says that its ${name} were not all collected (${error})`;
      if (!allowPartial || !counts.has(name)) {
        const advice = counts.has(name) ? '. To send those that were, pass --allow-partial' : '';
        warnings.push(`${message}, so they are reported as failed${advice}`);
        return { error: { reason: 'NotCollected', message } };
      }
      omissions.push(message);
    }
    if (counts.has(name)) return { items: inventory.items(name) };
    if (name !== 'nodes' && name !== 'pods') return undefined;
    warnings.push(
      `the input holds no ${name}, so they are reported as failed and the resource figures are not updated. ` +
        `Add the output of "${LISTED_BY[name]}"; if the cluster really has none, pass --allow-empty ${name}`,
    );
    return { error: { reason: 'NotGiven', message: `the pushed files held no ${name}` } };
  }

  const sections: Snapshot = Object.fromEntries(
    OBJECT_SECTIONS.map((name) => [name, sectionOf(name)] as const).filter(([, section]) => section),
  );
  const hasPods = 'items' in sections.pods!;
  const uncovered = hasPods ? inventory.coverage.omission() : undefined;
  if (uncovered) omissions.push(uncovered);
  if (damagedFiles > 0)
    omissions.push(`${damagedFiles} damaged file(s) of the dump were not read to their end`);
  omissions.push(...inventory.cuts.list());
  if (repeats > 0) warnings.push(`${repeats} repeated object(s) were counted once, from the first copy`);

  const groups = hasPods ? inventory.items('pods') : [];
  const mistakes = [
    !uncovered && oneNamespace(groups),
    podsWithoutNodes(inventory.items('nodes'), groups),
  ].filter((mistake) => typeof mistake === 'string');
  return {
    snapshot: { capabilities: [...CAPABILITIES], warnings: omissions, ...sections },
    warnings: [...warnings, ...omissions, ...mistakes],
  };
}

function nothingFound({ filesPassedOver, collectionErrors }: Inventory): string {
  const start = 'the input holds no nodes and no pods, so nothing was sent';
  const error = collectionErrors.get('nodes') ?? collectionErrors.get('pods');
  if (error) return `${start}. The dump says that they could not be collected (${error})`;
  const passedOver =
    filesPassedOver > 0
      ? ` (${filesPassedOver} file(s) were passed over: in a folder or archive, only JSON and YAML files are opened)`
      : '';
  return (
    `${start}${passedOver}. Save them with "kubectl get nodes,pods -A -o json"; ` +
    'if the cluster really has none, pass --allow-empty nodes,pods. ' +
    `For all that fit can use, save "${DUMP_COMMAND}", and where the cluster serves them ${KINDS_WHERE_SERVED}`
  );
}

/** A sign that the input has only some of the Namespace objects, which would make the others seem not to exist. */
function missingNamespaces(inventory: Inventory): string | undefined {
  if (inventory.coverage.isMustGather) return 'a must-gather holds only some namespaces';
  const given = new Set([
    ...PERMANENT_NAMESPACES,
    ...inventory.items('namespaces').map(({ metadata }) => metadata.name),
  ]);
  const stray = inventory.items('pods').find(({ metadata }) => !given.has(metadata?.namespace ?? 'default'));
  return stray && `the input has pods in ${stray.metadata?.namespace}, and no Namespace of that name`;
}

/** This may be right, but more often it is a slip that makes the cluster look too free. */
function oneNamespace(groups: IdenticalPods[]): string | undefined {
  const [namespace, ...others] = new Set(groups.map(({ metadata }) => metadata?.namespace));
  if (!namespace || others.length > 0) return undefined;
  return `every pod is in namespace ${namespace}: without kubectl's -A, the cluster looks freer than it is`;
}

function podsWithoutNodes(nodes: Node[], groups: IdenticalPods[]): string | undefined {
  const known = new Set([UNBOUND, ...nodes.map(({ metadata }) => metadata.name)]);
  const strays = groups.flatMap(({ counts }) => counts.filter(([nodeName]) => !known.has(nodeName)));
  if (nodes.length === 0 || strays.length === 0) return undefined;
  const total = strays.reduce((sum, [, count]) => sum + count, 0);
  return `${total} pod(s) count against nothing, since their node (such as ${strays[0]![0]}) is not in the input`;
}

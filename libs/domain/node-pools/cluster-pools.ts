// All of a cluster's node pools, from the three sources.
import type { ClusterContents, Observed } from '../cluster/cluster-contents.js';
import { ClusterObjects } from '../fit/admission/cluster-objects.js';
import { plural } from '../fit/reasons.js';
import type { Requirement } from '../kubernetes/objects.js';
import { autoscalerPools } from './cluster-autoscaler.js';
import { declaredPools } from './declared.js';
import { karpenterPools } from './karpenter.js';
import { type NodePool, type PoolNodes, survivors } from './node-pool.js';
import { startingNodes } from './starting-nodes.js';

const MAX_DISCOVERED = 500;
/** Its time is rounded down to 5 minutes, and it is written every 10 s. */
const MAX_STATUS_AGE_MS = 15 * 60_000;

const known = new WeakMap<object, { inputs: unknown[]; pools: NodePool[] }>();

/** For a cluster that has figures. It costs nothing while the nodes and the sources stay the same. */
export function poolsOf(contents: ClusterContents, lost?: readonly Requirement[]): NodePool[] {
  const { declaredPools: declared, nodePools, autoscalerStatus } = contents;
  const { nodes } = contents.state!.value;
  if (lost) return resolve(contents, { nodes, lost });
  const lists = [nodePools, autoscalerStatus].flatMap((each) => [each?.value, each?.value.version]);
  const inputs = [nodes.version, declared, ...lists];
  let found = known.get(nodes);
  if (!found?.inputs.every((input, index) => input === inputs[index]))
    known.set(nodes, (found = { inputs, pools: resolve(contents, { nodes }) }));
  return found.pools;
}

/** For a cluster that has figures: why there may be pools besides those, and the sections that they were read from. */
export function gapsInPools(contents: ClusterContents): { gaps: string[]; used: Observed<unknown>[] } {
  const objects = new ClusterObjects(contents);
  const karpenter = objects.read('nodePools')?.items ?? [];
  const [status] = objects.read('autoscalerStatus')?.items ?? [];
  const gaps = [...objects.notEvaluated];
  if (status?.unreadable) gaps.push(`cluster-autoscaler's node groups: ${status.unreadable}`);
  const age =
    Date.parse(contents.autoscalerStatus?.observationTime ?? '') - Date.parse(status?.updatedAt ?? '');
  if (age > MAX_STATUS_AGE_MS)
    gaps.push(
      `cluster-autoscaler last wrote its status at about ${status!.updatedAt}, and may not be running`,
    );
  if (Math.max(karpenter.length, status?.nodeGroups?.length ?? 0) > MAX_DISCOVERED)
    gaps.push(`only the first ${MAX_DISCOVERED} pools of an autoscaler are read`);
  for (const { name, replaces } of poolsOf(contents))
    if (replaces)
      gaps.push(
        `declared node pool ${name} is counted in place of ${replaces.slice(0, 3).join(', ')}${replaces.length > 3 ? ' and others' : ''}`,
      );
  return { gaps, used: objects.used };
}

/** Why nothing can be said about new nodes, if that is so. */
export function whyScaleUpIsUnknown(contents: ClusterContents): string | undefined {
  const { state, declaredPools: declared = [], nodePools, autoscalerStatus } = contents;
  if (declared.length === 0 && !nodePools && !autoscalerStatus)
    return 'the cluster has not reported its autoscalers, and no node pool is declared for it';
  return poolsOf(contents).length > 0 && !state!.value.knows('podOwner', 'podConstraints')
    ? "the cluster's agent does not report which pods a new node would start with"
    : undefined;
}

/** A declared pool takes the place of every discovered one that has its name or any of its nodes. */
function resolve(contents: ClusterContents, among: PoolNodes): NodePool[] {
  const declared = declaredPools(contents.declaredPools ?? [], among);
  const groups = contents.autoscalerStatus?.value.items[0]?.nodeGroups ?? [];
  const discovered = [
    ...karpenterPools(contents.nodePools?.value.items.slice(0, MAX_DISCOVERED) ?? [], among),
    ...autoscalerPools(groups.slice(0, MAX_DISCOVERED), among),
  ];
  const owners = new Map(declared.flatMap((pool) => pool.members.map((slot) => [slot, pool] as const)));
  const kept = discovered.filter(({ name, members, paused }) => {
    const winner =
      declared.find((pool) => pool.name === name) ??
      owners.get(members.find((slot) => owners.has(slot)) ?? -1);
    if (winner && winner.name !== name) (winner.replaces ??= []).push(name);
    if (paused)
      winner?.notes.push(`it is counted as declared, although ${name} adds no nodes now: ${paused}`);
    return !winner;
  });
  return [...declared, ...kept].map((pool) => withSurvivors(pool, among));
}

function withSurvivors(pool: NodePool, among: PoolNodes): NodePool {
  const left = { ...pool, members: survivors(pool.members, among) };
  const starting = startingNodes(left, among.nodes);
  const note = `the room on ${plural(starting.length, 'node')} that may still be starting is not counted`;
  return { ...left, starting, notes: starting.length > 0 ? [...pool.notes, note] : pool.notes };
}

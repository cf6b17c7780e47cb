// cluster-autoscaler's status does not say which nodes a group has. That is read from each provider's way of naming.
import { labelOf, type NodeInfo } from '../cluster/node-info.js';
import { plural } from '../fit/reasons.js';
import type { AutoscalerGroup } from '../kubernetes/autoscaler-objects.js';
import { getOrCreate } from '../lookup.js';
import { type NodePool, nodesAllowed, type PoolNodes, survivors } from './node-pool.js';
import { siblingShapes } from './shapes.js';

const EKS_LABEL = 'eks.amazonaws.com/nodegroup';
const EKS_GROUP = /^eks-(.+)-[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}$/;
/** The part of a group's name that its nodes' names start with: on GKE, AKS and Cluster API, and then anywhere else. */
const NAME_STEMS = [
  [/\/instanceGroups\/([^/]+)-grp$/, '-'],
  [/^(aks-.+-vmss)$/, ''],
  [/^Machine(?:Deployment|Set|Pool)\/[^/]+\/([^/]+)$/, '-'],
  [/^(.+)$/, '-'],
] as const;

export function autoscalerPools(groups: readonly AutoscalerGroup[], among: PoolNodes): NodePool[] {
  if (groups.length === 0) return [];
  const groupOf = groupFinder(groups);
  const members = new Map<AutoscalerGroup | undefined, number[]>();
  for (const slot of among.nodes.order)
    getOrCreate(members, groupOf(among.nodes.at(slot)!), () => []).push(slot);
  return groups.map((group) => autoscalerPool(group, members.get(group) ?? [], among));
}

function groupFinder(groups: readonly AutoscalerGroup[]): (node: NodeInfo) => AutoscalerGroup | undefined {
  const [byLabel, byStem] = [
    new Map<string | undefined, AutoscalerGroup>(),
    new Map<string, AutoscalerGroup>(),
  ];
  for (const group of groups) {
    byLabel.set(EKS_GROUP.exec(group.name)?.[1] ?? group.name, group);
    const [pattern, ending] = NAME_STEMS.find(([each]) => each.test(group.name)) ?? [];
    if (pattern) byStem.set(pattern.exec(group.name)![1]! + ending, group);
  }
  // The longest first, since `workers-` also starts the names of `workers-gpu`.
  const lengths = [...new Set(Array.from(byStem.keys(), ({ length }) => length))].sort((a, b) => b - a);
  return (node) => {
    const length = lengths.find((each) => byStem.has(node.name.slice(0, each)));
    return byLabel.get(labelOf(node, EKS_LABEL)) ?? byStem.get(node.name.slice(0, length ?? 0));
  };
}

function autoscalerPool(group: AutoscalerGroup, members: number[], among: PoolNodes): NodePool {
  const { name, maxSize, target = 0, registered = members.length, scaleUp, errorCode } = group;
  const before = Math.max(registered, members.length);
  const size = before - members.length + survivors(members, among).length;
  const doubt = `cluster-autoscaler counts ${plural(registered, 'node')} in it, and ${members.length} were found by name`;
  return {
    name,
    source: 'cluster-autoscaler',
    members,
    size,
    onTheirWay: Math.max(0, target - before),
    maxNodes: maxSize,
    allowances:
      maxSize === undefined
        ? [nodesAllowed(target - before), new Map<string, bigint>()]
        : [nodesAllowed(maxSize - size)],
    shapes: siblingShapes(members, among),
    paused:
      scaleUp === 'Backoff'
        ? `cluster-autoscaler is in backoff after a failure${errorCode ? ` (${errorCode})` : ''}`
        : scaleUp === 'Unhealthy'
          ? 'cluster-autoscaler finds it unhealthy'
          : undefined,
    notes: registered === members.length ? [] : [doubt],
  };
}

import type { KarpenterPool, KarpenterRequirement } from '../kubernetes/autoscaler-objects.js';
import type { Requirement } from '../kubernetes/objects.js';
import type { Amounts } from '../kubernetes/pod-requests.js';
import { atLeastZero, parseAmount } from '../kubernetes/quantity.js';
import { NODE_OPERATORS } from '../kubernetes/selector-fields.js';
import { getOrCreate, own } from '../lookup.js';
import { chargeOf, mayLaunchLike, type NodePool, NODES, type PoolNodes, survivors } from './node-pool.js';
import { siblingShapes, withMarks } from './shapes.js';

const POOL_LABEL = 'karpenter.sh/nodepool';

export function karpenterPools(reported: readonly KarpenterPool[], among: PoolNodes): NodePool[] {
  if (reported.length === 0) return [];
  const { values, codes } = among.nodes.label(POOL_LABEL);
  const members = new Map<string | undefined, number[]>();
  for (const slot of among.nodes.order) getOrCreate(members, values[codes[slot]!], () => []).push(slot);
  return reported.map((pool) => karpenterPool(pool, members.get(pool.metadata.name) ?? [], among));
}

function karpenterPool(pool: KarpenterPool, members: number[], among: PoolNodes): NodePool {
  const { metadata, spec = {}, status = {} } = pool;
  const staying = survivors(members, among);
  const limits = { ...spec.limits, ...(spec.replicas !== undefined && { [NODES]: String(spec.replicas) }) };
  const capacityOf = (slots: number[], resource: string): bigint =>
    slots.reduce((sum, slot) => sum + chargeOf(among.nodes.at(slot)!, resource), 0n);
  // The status counts the nodes that are being launched, so they are what it has beyond the registered ones.
  const launching = (resource: string): bigint =>
    atLeastZero(
      parseAmount(resource, own(status.resources, resource) ?? '0') - capacityOf(members, resource),
    );
  const onTheirWay: Amounts = new Map(
    [NODES, ...Object.keys(limits)].map((resource) => [resource, launching(resource)]),
  );
  const left: Amounts = new Map(
    Object.entries(limits).map(([resource, limit]) => [
      resource,
      parseAmount(resource, limit) - capacityOf(staying, resource) - launching(resource),
    ]),
  );
  const labels = { ...spec.template?.metadata?.labels, [POOL_LABEL]: metadata.name };
  const { taints, startupTaints } = spec.template?.spec ?? {};
  const requirements = spec.template?.spec?.requirements?.flatMap(asRequirement) ?? [];
  const current = members.filter((slot) => mayLaunchLike(among.nodes.at(slot)!, requirements));
  const maxNodes = own(limits, NODES);
  return {
    name: metadata.name,
    source: 'karpenter',
    members,
    size: staying.length,
    onTheirWay: Number(launching(NODES)),
    maxNodes: maxNodes === undefined ? undefined : Number(parseAmount(NODES, maxNodes)),
    limits: spec.limits,
    allowances: [onTheirWay, left],
    // The pool may have been edited since its nodes were made.
    shapes: siblingShapes(current, among, startupTaints).map((shape) => withMarks(shape, labels, taints)),
    choosesShape: spec.replicas === undefined,
    labels,
    taints: taints ?? [],
    requirements,
    startupTaints,
    paused: whyPaused(pool),
    notes: [],
  };
}

/** Nothing for an operator that is not known, so that it rules out no node. */
function asRequirement({ key, operator, values = [] }: KarpenterRequirement): Requirement[] {
  const bound = (step: number): string[] => [String(Number(values[0]) + step)];
  if (operator === 'Gte') return [{ key, operator: 'Gt', values: bound(-1) }];
  if (operator === 'Lte') return [{ key, operator: 'Lt', values: bound(1) }];
  const known = NODE_OPERATORS.find((each) => each === operator);
  return known ? [{ key, operator: known, values }] : [];
}

function whyPaused({ metadata, status }: KarpenterPool): string | undefined {
  if (metadata.deletionTimestamp) return 'it is being deleted';
  const [{ status: ready, reason } = {}] = status?.conditions ?? [];
  return ready === 'False' ? `it is not Ready${reason ? ` (${reason})` : ''}` : undefined;
}

// A new node registers, becomes Ready, loses its startup taints and lists its devices, and each step takes a while.
import { CORDONED, labelOf, type NodeInfo, READY, UNREACHABLE, VIRTUAL } from '../cluster/node-info.js';
import type { NodeSet } from '../cluster/node-set.js';
import { INSTANCE_TYPE } from '../kubernetes/node-labels.js';
import type { Amounts } from '../kubernetes/pod-requests.js';
import { getOrCreate } from '../lookup.js';
import { isExtended } from '../workload/resource-faults.js';
import type { NodePool } from './node-pool.js';
import { lastingTaints } from './shapes.js';

const STARTUP_TAINT =
  /^(node\.cloudprovider\.kubernetes\.io\/uninitialized$|(startup|ignore)-taint\.cluster-autoscaler\.|karpenter\.sh\/unregistered$)/;

/** The members that may still be starting, as they will be when they are done. A broken node looks just the same. */
export function startingNodes(
  { members, startupTaints = [], template, shapes }: NodePool,
  nodes: NodeSet,
): NodeInfo[] {
  const models = [...(template ? [template] : []), ...shapes].filter(({ allocatable }) =>
    [...allocatable.keys()].some(isExtended),
  );
  const missing = new Map<Amounts, Map<string | undefined, [string, bigint][]>>();
  return members.flatMap((slot) => {
    const node = nodes.at(slot)!;
    const byType = getOrCreate(
      missing,
      node.allocatable,
      () => new Map<string | undefined, [string, bigint][]>(),
    );
    const devices = getOrCreate(byType, labelOf(node, INSTANCE_TYPE), () => missingDevices(node, models));
    const hasStartupTaint = node.taints?.some(
      ({ key }) => STARTUP_TAINT.test(key) || startupTaints.some((each) => each.key === key),
    );
    const isDone = node.flags & READY && !hasStartupTaint && devices.length === 0;
    if (isDone || node.flags & (CORDONED | UNREACHABLE | VIRTUAL)) return [];
    const taints = lastingTaints(node, startupTaints);
    return {
      ...node,
      flags: READY,
      taints: taints.length > 0 ? taints : undefined,
      allocatable: new Map([...node.allocatable, ...devices]),
    };
  });
}

/** What the pool's template, or a node of the same type, has of extended resources and this node has not. */
function missingDevices(node: NodeInfo, models: readonly NodeInfo[]): [string, bigint][] {
  const isSameType = (model: NodeInfo): boolean =>
    model.allocatable.get('cpu') === node.allocatable.get('cpu') &&
    labelOf(model, INSTANCE_TYPE) === labelOf(node, INSTANCE_TYPE);
  return models
    .filter((model) => model.copyOf === undefined || isSameType(model))
    .flatMap(({ allocatable }) => [...allocatable])
    .filter(([resource, amount]) => isExtended(resource) && amount > 0n && !node.allocatable.get(resource));
}

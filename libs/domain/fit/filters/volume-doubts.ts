// Where the scheduler would bind the replicas, and they might still not get their volumes.
import { ZONE_LABELS } from '../../kubernetes/storage-names.js';
import { driverOf, driverOn } from '../../storage/attachments.js';
import { nodesUsing } from '../../storage/claims-in-use.js';
import type { FreeVolume } from '../../storage/free-volumes.js';
import {
  isForOneNode,
  isShared,
  isUnbound,
  type PodClaim,
  type UnboundClaim,
} from '../../storage/pod-volumes.js';
import type { VolumeBinder } from '../../storage/volume-binder.js';
import { slotsMatching } from '../../storage/volume-nodes.js';
import { plural } from '../reasons.js';
import type { Cycle } from './filter.js';

export const ON_ONE_NODE =
  'it is ReadWriteOnce, so of the replicas that the scheduler binds, only those on one node can start';

export function noteVolumeDoubts(cycle: Cycle, binder: VolumeBinder | undefined): void {
  const open = cycle.feasible.open();
  for (const claim of cycle.volumes!.claims) {
    const doubts = [sharedAcrossNodes(cycle, claim, open), missingDriver(cycle, claim, open)];
    if (binder && isUnbound(claim))
      doubts.push(
        retainedVolumes(claim, binder),
        placedEarly(cycle, claim, binder),
        usesUpCapacity(cycle, claim),
      );
    for (const doubt of doubts) if (doubt) cycle.notEvaluated.add(`${claim.title}: ${doubt}`);
  }
}

function sharedAcrossNodes({ state }: Cycle, claim: PodClaim, open: Int32Array): string | undefined {
  if (!isForOneNode(claim) || open.length === 0) return undefined;
  if (open.length === 1 && nodesUsing(state, claim).now.every((node) => node === open[0])) return undefined;
  return ON_ONE_NODE;
}

/** A provisioner that no node lists is no CSI driver, and needs no part on the node. */
function missingDriver(
  { state: { nodes }, volumes }: Cycle,
  claim: PodClaim,
  open: Int32Array,
): string | undefined {
  const driver = driverOf(claim);
  if (!driver) return undefined;
  const has = (node: number): boolean => driverOn(volumes!.storage, nodes.at(node)!, driver) !== undefined;
  const without = open.filter((node) => !has(node)).length;
  if (without === 0 || !nodes.order.some(has)) return undefined;
  return `the count includes ${plural(without, 'node')} without the driver ${driver}`;
}

function retainedVolumes(claim: UnboundClaim, binder: VolumeBinder): string | undefined {
  const retained = claim.spec.volumeName ? 0 : binder.retainedFor(claim);
  if (retained === 0) return undefined;
  return `which replicas are tied to the ${plural(retained, 'volume')} already kept for their ordinals`;
}

function placedEarly(
  { state: { nodes }, volumes }: Cycle,
  claim: UnboundClaim,
  binder: VolumeBinder,
): string | undefined {
  const { isImmediate, provisioning } = claim.search;
  if (!isImmediate) return undefined;
  const pools = binder.poolsFor(claim);
  const doubt = 'it gets its volume before the pod has a node, perhaps where there is no room';
  if (binder.bindingOf(claim)?.volume) return pools.length > 1 ? doubt : undefined;
  const isZonal = ({ volume }: FreeVolume): boolean =>
    Object.keys(ZONE_LABELS).some((key) => volume.metadata.labels?.[key]);
  if (pools.some(({ terms, volumes: free }) => terms ?? free.some(isZonal))) return doubt;
  const keys = new Set<string>();
  for (const node of provisioning ? nodes.order : [])
    for (const key of driverOn(volumes!.storage, nodes.at(node)!, provisioning!.driver)?.topologyKeys ?? [])
      keys.add(key);
  return [...keys].some((key) => nodes.label(key).distinct > 1) ? doubt : undefined;
}

/** The scheduler tests each claim against the whole capacity, and leaves it to the driver to publish a lower one. */
function usesUpCapacity({ state, volumes, feasible }: Cycle, claim: UnboundClaim): string | undefined {
  const { capacities } = claim.search.provisioning ?? {};
  if (!capacities || isShared(claim)) return undefined;
  const { storageClassName } = claim.spec;
  const each = volumes!.claims
    .filter((other) => !isShared(other) && other.spec.storageClassName === storageClassName)
    .reduce((sum, { size }) => sum + Number(size), 0);
  const isShort = capacities.some(({ terms, bytes = Infinity }) => {
    let replicas = 0;
    for (const node of slotsMatching(state.nodes, terms)) replicas += feasible.replicas[node]!;
    return replicas * each > bytes;
  });
  return isShort
    ? `StorageClass ${storageClassName} has the capacity for any one replica, but perhaps not for all`
    : undefined;
}

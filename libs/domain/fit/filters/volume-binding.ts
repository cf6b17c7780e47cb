// kube-scheduler's VolumeBinding, VolumeZone and VolumeRestrictions.
import { labelOf } from '../../cluster/node-info.js';
import type { NodeMask, NodeSet } from '../../cluster/node-set.js';
import type { PersistentVolume } from '../../kubernetes/storage-objects.js';
import { driverOn } from '../../storage/attachments.js';
import { nodesUsing } from '../../storage/claims-in-use.js';
import {
  isForOnePod,
  isShared,
  isUnbound,
  type PodClaim,
  type UnboundClaim,
} from '../../storage/pod-volumes.js';
import { type Binding, hasCandidates, VolumeBinder } from '../../storage/volume-binder.js';
import { affinityOf, maskInZonesOf, maskMatching } from '../../storage/volume-nodes.js';
import { ceilingOf } from '../counting/domain-limits.js';
import { bestNodes, leastAllocatedScores } from '../least-allocated.js';
import type { Cycle, Filter } from './filter.js';
import { limitToFreeVolumes, NO_VOLUME } from './free-volume-limits.js';
import { noteVolumeDoubts } from './volume-doubts.js';

/** From `volumeBinding` to `firstConsumer`. */
const binders = new WeakMap<Cycle, VolumeBinder>();

/** Closes the nodes where not even one replica would have its volumes. */
export const volumeBinding: Filter = (cycle) => {
  if (!cycle.volumes) return;
  const { state, volumes, feasible } = cycle;
  for (const claim of volumes.claims) {
    if (claim.volume) keepNear(cycle, claim, claim.volume);
    if (isForOnePod(claim)) limitToOnePod(cycle, claim);
  }

  const unbound = volumes.claims.filter(isUnbound);
  if (unbound.length === 0) return;
  const binder = new VolumeBinder(state, volumes.claims);
  binders.set(cycle, binder);
  binder.bindAhead(unbound);
  for (const claim of unbound) follow(cycle, claim, binder.bindingOf(claim));

  const waiting = binder.waiting(unbound);
  for (const claim of waiting.filter((each) => !hasCandidates(each))) {
    const where = claim.search.provisioning?.capacities
      ? 'allowed topologies and free capacity'
      : 'allowed topologies';
    const mask = binder.provisioningMaskOf(claim);
    if (mask)
      feasible.closeOutside(mask, `outside the ${where} of StorageClass ${claim.spec.storageClassName}`);
  }
  const searching = waiting.filter(hasCandidates);
  if (searching.length === 0) return;
  const cause = feasible.cause(NO_VOLUME);
  for (const node of feasible.open()) if (!binder.find(searching, node)) feasible.cap(node, 0, cause);
};

/** The first replica's node decides where the shared claims' volumes are. The rest then share out the free volumes. */
export const firstConsumer: Filter = (cycle) => {
  if (!cycle.volumes) return;
  const binder = binders.get(cycle);
  if (binder) {
    const waiting = binder.waiting(cycle.volumes.claims.filter(isUnbound));
    if (waiting.some(isShared) && !cycle.leavesClaimsOpen && !cycle.volumes.claims.some(isForOnePod))
      bindSharedClaims(cycle, binder, waiting);
    limitToFreeVolumes(
      cycle,
      binder,
      waiting.filter((claim) => !isShared(claim)),
    );
  }
  noteVolumeDoubts(cycle, binder);
};

function bindSharedClaims(cycle: Cycle, binder: VolumeBinder, waiting: UnboundClaim[]): void {
  const { state, resources, feasible, limits } = cycle;
  const choices = limits.reduce((open, limit) => {
    const ceiling = ceilingOf(limit);
    return open.filter((node) => (limit.counts[limit.codes[node]!] ?? 0) < ceiling);
  }, feasible.open());
  const [first] = bestNodes(choices, leastAllocatedScores(state, resources.requests), 1);
  if (first === undefined) return;
  const found = binder.find(waiting, first)!.filter(([claim]) => isShared(claim));
  binder.bind(found);
  for (const [claim, binding] of found) follow(cycle, claim, binding);
  const hadOtherVolumes = found.some(
    ([claim]) => binder.poolsFor(claim).length + Number(claim.search.provisioning !== undefined) > 1,
  );
  cycle.firstReplicaChose ||= choices.some(
    (node) => feasible.replicas[node] === 0 || (hadOtherVolumes && node !== first),
  );
}

function follow(cycle: Cycle, claim: UnboundClaim, binding: Binding | undefined): void {
  if (!binding) return;
  if (binding.volume) return keepNear(cycle, claim, binding.volume);
  const mask = reachOfNewVolume(cycle, claim, binding.node);
  if (mask) cycle.feasible.closeOutside(mask, `couldn't reach the volume of ${claim.title}`);
}

function keepNear(
  { state: { nodes }, feasible }: Cycle,
  { title }: PodClaim,
  volume: PersistentVolume,
): void {
  const terms = affinityOf(volume);
  if (terms) feasible.closeOutside(maskMatching(nodes, [terms]), `couldn't reach the volume of ${title}`);
  const zones = maskInZonesOf(nodes, volume);
  if (zones) feasible.closeOutside(zones, `outside the zone of the volume of ${title}`);
}

/** A CSI driver makes a volume for the nodes that agree with the selected one in all of the driver's topology keys. */
function reachOfNewVolume(cycle: Cycle, claim: UnboundClaim, slot: number): NodeMask | undefined {
  const { nodes } = cycle.state;
  const node = nodes.at(slot);
  const { driver = '' } = claim.search.provisioning ?? {};
  const registered = node && driverOn(cycle.volumes!.storage, node, driver);
  if (registered) {
    return nodes.matching(
      (registered.topologyKeys ?? []).map((key) => {
        const value = labelOf(node, key);
        return value === undefined
          ? { key, operator: 'DoesNotExist' }
          : { key, operator: 'In', values: [value] };
      }),
    );
  }
  const isForMany = claim.spec.accessModes?.some((mode) => mode.endsWith('Many'));
  const assumption = isForMany ? 'every node' : "the first replica's node alone";
  cycle.notEvaluated.add(
    `${claim.title}: which nodes reach a volume of ${driver}; this count is for ${assumption}`,
  );
  return isForMany ? undefined : onlyNode(nodes, slot);
}

function limitToOnePod({ state, feasible, limits }: Cycle, claim: PodClaim): void {
  const reason = `${claim.title} is ReadWriteOncePod`;
  const inUse = `${reason}, and another pod uses it`;
  const { now, before } = nodesUsing(state, claim);
  if (now.length > 0) return feasible.capAll(0, inUse);
  // A pod preempts only on the node that it goes to, so it has to take the place of the claim's last user.
  for (const node of before) feasible.closeOutside(onlyNode(state.nodes, node), inUse);
  const codes = new Int32Array(state.nodes.slotCount);
  limits.push({ reason, codes, distinct: 1, counts: new Float64Array(1), counted: [], maxSkew: 1 });
}

function onlyNode(nodes: NodeSet, slot: number): NodeMask {
  return new Uint8Array(nodes.slotCount).fill(1, slot, slot + 1);
}

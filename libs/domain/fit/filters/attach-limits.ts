import { Attachments, attachNeedOf, driverOf, driverOn } from '../../storage/attachments.js';
import type { PodClaim } from '../../storage/pod-volumes.js';
import type { Filter } from './filter.js';

/** The scheduler counts a waiting claim for its class's provisioner, and so against nothing if the class has none. */
function isChecked({ search }: PodClaim): boolean {
  return !search || search.isImmediate || search.provisioning !== undefined;
}

/** Caps each node at the replicas whose volumes its CSI drivers can still attach. */
export const attachLimits: Filter = ({ state, volumes, feasible, notEvaluated }) => {
  if (!volumes?.storage.csiNodes) return;
  const { storage, claims } = volumes;
  for (const driver of new Set(claims.filter(isChecked).flatMap((claim) => driverOf(claim) ?? []))) {
    const { shared, own } = attachNeedOf(claims, driver);
    const attachments = new Attachments(state, storage, driver, feasible.slots);
    const cause = feasible.cause(`exceeded the volume attach limit of ${driver}`);
    for (const node of feasible.open()) {
      const limit = driverOn(storage, state.nodes.at(node)!, driver)?.allocatable?.count;
      if (limit === undefined) continue;
      const free = limit - attachments.usedOn(node);
      if (free >= shared.length + (own && own * feasible.replicas[node]!)) continue;

      const present = shared.length > 0 ? attachments.volumesOn(node) : undefined;
      const missing = shared.filter((id) => !present!.inPods.has(id));
      if (missing.length + own === 0) continue;
      if (attachments.nominated.has(node))
        notEvaluated.add("nominated pods' volumes count against attach limits, whatever their priority");
      // A volume that only a VolumeAttachment holds counts twice for the first replica, and once from then on.
      const added = missing.filter((id) => !present!.lingering.has(id)).length;
      if (missing.length + own > free) feasible.cap(node, 0, cause);
      else if (own > 0) feasible.cap(node, Math.floor((free - added) / own), cause);
    }
  }
};

// kube-scheduler goes through a node's pools and slices in no fixed order, and through pods in the order that they
// come. These tests tell when no such order can change a count.
import { NO_MATCH } from './cel/selector.js';
import { type DevicePlan, isIn } from './device-plan.js';
import type { DeviceGroup } from './device-index.js';

const known = new WeakMap<DevicePlan, WeakMap<DevicePlan, boolean>>();

/** Whether any device that suits a request of these pods is as good as any other that does. */
export function areInterchangeable(plan: DevicePlan, other = plan): boolean {
  if (!known.has(plan)) known.set(plan, new WeakMap());
  let answer = known.get(plan)!.get(other);
  if (answer === undefined) known.get(plan)!.set(other, (answer = compare([...new Set([plan, other])])));
  return answer;
}

function compare(plans: DevicePlan[]): boolean {
  const alternatives = plans.flatMap(({ requests }) => requests.flat());
  if (alternatives.length <= 1) return true;
  if (alternatives.some(({ constraints, adminAccess }) => constraints.length > 0 || adminAccess))
    return false;
  // Any two requests have to select the same devices, or none in common. The first to select a device owns it.
  const owners = new Array<Uint8Array | undefined>(plans[0]!.index.devices.length);
  for (const verdicts of new Set(alternatives.map((each) => each.verdicts))) {
    const owner = owners.find((each, position) => each && verdicts[position] !== NO_MATCH);
    if (owner?.some((verdict, position) => verdict !== verdicts[position])) return false;
    if (!owner)
      verdicts.forEach((verdict, position) => verdict !== NO_MATCH && (owners[position] = verdicts));
  }
  return true;
}

/** Whether a request has a choice among the groups of several slices. */
export function spansSlices(plan: DevicePlan, groups: readonly DeviceGroup[]): boolean {
  if (groups.length < 2) return false;
  return plan.columns.some(
    (verdicts) => new Set(groups.filter((group) => isIn(group, verdicts)).map(({ slice }) => slice)).size > 1,
  );
}

/** Whether what a replica takes of the devices that nodes share is the same on whichever node it lands. */
export function usesSharedDevicesAlike(plan: DevicePlan): boolean {
  if (plan.extended.length > 0) return false;
  const sides = new Map<object, boolean>();
  const isOneSided = (what: object, isShared: boolean): boolean => {
    if (!sides.has(what)) sides.set(what, isShared);
    return sides.get(what) === isShared;
  };
  const sidesOf = new Map(
    plan.columns.map((verdicts) => [
      verdicts,
      new Set(plan.index.groups.filter((group) => isIn(group, verdicts)).map(({ isShared }) => isShared)),
    ]),
  );
  return plan.requests.every((request) =>
    request.every(({ verdicts, constraints }) =>
      [...sidesOf.get(verdicts)!].every((isShared) =>
        [request, ...constraints].every((what) => isOneSided(what, isShared)),
      ),
    ),
  );
}

import { type ClusterContents, oldestAge } from '../cluster/cluster-contents.js';
import { FAILS, MATCH } from '../devices/cel/selector.js';
import { ClaimPlanner } from '../devices/claim-planner.js';
import { DeviceIndex } from '../devices/device-index.js';
import { currentPools } from '../devices/node-devices.js';
import type { DeviceClass } from '../kubernetes/device-objects.js';
import { getOrCreate } from '../lookup.js';
import { sortedEntries } from '../ordering.js';

/** Of drivers, and of classes. */
const MAX_LISTED = 64;

/** The last two are absent while the cluster's ResourceClaims are unknown. */
export interface DeviceCounts {
  total: number;
  allocated?: number;
  available?: number;
}

export interface DeviceFigures {
  drivers: Record<string, DeviceCounts>;
  /** Absent while the cluster's DeviceClasses are unknown. */
  classes?: Record<string, DeviceCounts>;
  notEvaluated?: string[];
}

/** What changes only with the slices and the classes, which is far less often than the claims do. */
interface Members {
  classes?: readonly DeviceClass[];
  /** By name, the ids of the devices. */
  ofDrivers: [string, number[]][];
  ofClasses?: [string, number[]][];
  notEvaluated: string[];
  latest?: { isAllocated: Uint8Array; figures: DeviceFigures };
}

const known = new WeakMap<DeviceIndex, Members>();

/** The DRA devices that a cluster publishes. Undefined while its ResourceSlices are unknown. */
export function deviceFiguresOf(
  contents: ClusterContents,
): (DeviceFigures & ReturnType<typeof oldestAge>) | undefined {
  const { resourceSlices, resourceClaims, deviceClasses } = contents;
  if (!resourceSlices) return undefined;
  const index = DeviceIndex.of(resourceSlices.value);
  let members = known.get(index);
  if (!members || members.classes !== deviceClasses?.value.items)
    known.set(index, (members = membersOf(index, contents)));

  const isAllocated = index.allocatedBy(resourceClaims?.value);
  if (members.latest?.isAllocated !== isAllocated) {
    const counted = (lists: [string, number[]][]): Record<string, DeviceCounts> =>
      Object.fromEntries(lists.map(([name, ids]) => [name, countsOf(ids, resourceClaims && isAllocated)]));
    const { ofDrivers, ofClasses, notEvaluated } = members;
    const figures = {
      drivers: counted(ofDrivers),
      classes: ofClasses && counted(ofClasses),
      notEvaluated: notEvaluated.length > 0 ? notEvaluated : undefined,
    };
    members.latest = { isAllocated, figures };
  }
  return { ...members.latest.figures, ...oldestAge(resourceSlices, resourceClaims, deviceClasses) };
}

function countsOf(ids: number[], isAllocated: Uint8Array | undefined): DeviceCounts {
  if (!isAllocated) return { total: ids.length };
  const allocated = ids.reduce((sum, id) => sum + isAllocated[id]!, 0);
  return { total: ids.length, allocated, available: ids.length - allocated };
}

function membersOf(index: DeviceIndex, { deviceClasses }: ClusterContents): Members {
  const { groups, invalidPool } = currentPools(index.groups, index);
  const positions = groups.flatMap(({ devices }) => devices);
  const notEvaluated = new Set(invalidPool ? [`pools that list a device twice, such as ${invalidPool}`] : []);
  const firstOf = <T>(items: readonly T[], what: string): T[] => {
    if (items.length > MAX_LISTED) notEvaluated.add(`the ${what} after the first ${MAX_LISTED}`);
    return items.slice(0, MAX_LISTED);
  };

  const byDriver = new Map<string, number[]>();
  for (const position of positions)
    getOrCreate(byDriver, index.devices[position]!.driver, () => []).push(index.ids[position]!);

  const classes = deviceClasses?.value;
  const planner = classes && new ClaimPlanner(index, classes, notEvaluated);
  const ofClasses =
    planner &&
    firstOf(classes.items, 'classes').flatMap(({ metadata: { name } }): [string, number[]][] => {
      const { verdicts, error, isGuess } = planner.alternative(`DeviceClass ${name}`, {
        deviceClassName: name,
      });
      const doesFail = error && positions.some((at) => verdicts[at] === FAILS);
      if (doesFail) notEvaluated.add(error);
      if (doesFail || isGuess) return [];
      return [[name, positions.filter((at) => verdicts[at] === MATCH).map((at) => index.ids[at]!)]];
    });
  const ofDrivers = firstOf(sortedEntries(byDriver), 'drivers');
  return { classes: classes?.items, ofDrivers, ofClasses, notEvaluated: [...notEvaluated] };
}

import { HttpProblem } from '../http/problem.js';
import type { FleetView } from '../scope/fleet-view.js';

export const unknownGroup = (name: string): HttpProblem =>
  new HttpProblem(404, `no node group named "${name}" is defined`);

/** Refuses with 404 unless the hub defines the group or some cluster reports it. */
export function mustExist(fleet: FleetView, name: string, now: number): void {
  if (fleet.nodeGroups.has(name)) return;
  const isReported = fleet.list().some((cluster) => cluster.contents(now).hyperNodes?.value.get(name));
  if (!isReported) throw unknownGroup(name);
}

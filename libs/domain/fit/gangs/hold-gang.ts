import type { ClusterContents } from '../../cluster/cluster-contents.js';
import type { AssumedNodes } from '../../reservations/reserved-pods.js';
import type { Workload } from '../../workload/workload.js';
import type { NodeCounts } from '../assume.js';
import type { FitOptions } from '../fit-options.js';
import { assignHeld, type Assignment } from './assignment.js';
import { gangCaps, leastOf } from './gang-caps.js';
import { type Gang, isPlain } from './members.js';
import { pack, packForAnyOrder } from './packer.js';
import type { Packing } from './packing.js';
import { prepareGang, type Problem } from './prepare-gang.js';

/** The room that a reservation is to hold. */
export interface HeldNodes {
  /** For each pod set. */
  nodes: AssumedNodes[];
  /** For one copy of a gang. A string says why there is none. */
  assignment?: Assignment | string;
  /** Given where they cannot be read from `nodes`, since some nodes do not exist yet. */
  domains?: Record<string, string[]>[];
}

/** Chooses the nodes for copies that `fitGang` has found room for. */
export function holdGang(
  contents: ClusterContents,
  workload: Workload,
  copies: number,
  options: FitOptions,
): HeldNodes {
  const prepared = prepareGang(contents, workload, options);
  if ('reasons' in prepared) return { nodes: workload.podSets.map(() => []) };
  const problem = prepared.problemIn(prepared.state);
  const { gang } = problem;
  const counts = countsIn(packingFor(problem, copies, leastOf(gangCaps(prepared))), copies);
  const held = copies === 1 ? withAssignment(problem, counts) : { counts };
  const ofMembers = held.counts.values();
  const named = (each: NodeCounts): AssumedNodes =>
    Array.from(each, ([slot, replicas]) => [gang.state.nodes.names[slot]!, replicas]);
  return {
    nodes: workload.podSets.map(({ count }) => (count > 0 ? named(ofMembers.next().value!) : [])),
    assignment: held.assignment,
  };
}

/** A part of the fullest packing leaves room for the rest of it. But it may break a rule between the pods. */
function packingFor({ gang, parts }: Problem, copies: number, limit: number): Packing {
  const fewer = gang.members.every(isPlain) ? undefined : pack(gang, parts, copies);
  return (fewer?.copies === copies ? fewer : pack(gang, parts, limit)).packing;
}

function countsIn(packing: Packing, copies: number): NodeCounts[] {
  return packing.gang.members.map((member) => packing.countsOf(member, copies * member.count));
}

/** Where the pod sets could crowd each other out on these nodes, it tries others. */
function withAssignment(
  { gang, parts }: Problem,
  counts: NodeCounts[],
): { counts: NodeCounts[]; assignment?: Assignment | string } {
  const first = assigned(gang, counts);
  const roomier = typeof first.assignment === 'string' && packForAnyOrder(gang, parts);
  const second = roomier ? assigned(gang, countsIn(roomier, 1)) : undefined;
  return typeof second?.assignment === 'object' ? second : first;
}

function assigned(
  gang: Gang,
  counts: NodeCounts[],
): { counts: NodeCounts[]; assignment: Assignment | string } {
  return {
    counts,
    assignment: assignHeld(
      gang,
      counts.map((each) => [...each.keys()]),
    ),
  };
}

import type { NodeMask } from '../../cluster/node-set.js';
import { Candidates } from '../candidates.js';
import { ceilingOf, type DomainLimit, foldLimits } from '../counting/domain-limits.js';
import { filterHostPorts } from './host-ports.js';
import { filterNodeAffinity, matchingTerms } from './node-affinity.js';
import { leastAllocatedScores, resourceRoom } from './node-resources.js';
import type { Occupancy } from '../occupancy.js';
import {
  filterAntiAffinity,
  filterExistingAntiAffinity,
  filterPodAffinity,
  followFirstReplica,
} from './pod-affinity.js';
import type { NodeSelectorTerm } from '../../kubernetes/objects.js';
import type { Admitted } from '../admission/quota.js';
import { Room } from '../room.js';
import { filterTaints } from './taints.js';
import { filterTopologySpread } from './topology-spread.js';
import { newWorkspace } from '../workspace.js';

/** A node group in one cluster's table. It acts as part of the workload's node affinity. */
export interface NodeScope {
  name: string;
  mask: NodeMask;
  /** Terms that match the nodes of `mask`. Absent when the group is every node. */
  terms?: NodeSelectorTerm[];
}

export interface Filtered {
  room: Room;
  /** What still limits the replicas across nodes. */
  limits: DomainLimit[];
  /** Whether the first replica had a choice of topology domains for the rest to follow. */
  firstReplicaChose: boolean;
}

/** Runs every rule. Their order decides only which reason a node is given. */
export function runFilters(
  occupancy: Occupancy,
  { workload, demand }: Admitted,
  within: NodeScope | undefined,
  notEvaluated: Set<string>,
  space = newWorkspace(occupancy.nodes.size),
): Filtered {
  const { nodes } = occupancy;
  const candidates = new Candidates(nodes.size, space.nodes);
  const { nodeTerms, spread } = workload;
  if (within) candidates.keepOnly(within.mask, `outside node group ${within.name}`);
  if (nodeTerms) filterNodeAffinity(candidates, nodes, nodeTerms);
  const matching = nodeTerms && spread.length > 0 ? matchingTerms(nodes, nodeTerms) : undefined;
  const selected = [within?.mask, matching].filter((mask) => mask !== undefined);
  filterTaints(candidates, nodes, workload.tolerations);

  const room = new Room(
    candidates,
    resourceRoom(candidates.nodes, occupancy, demand.requests, space.perNode),
  );
  filterHostPorts(room, occupancy, workload.hostPorts);
  if (workload.isDaemon) room.capAll(1, 'a DaemonSet runs one pod on each node');
  if (!workload.bypassesScheduler) filterExistingAntiAffinity(room, occupancy, workload, notEvaluated);
  const limits = [
    ...filterTopologySpread(room, occupancy, workload, selected),
    ...filterAntiAffinity(room, occupancy, workload),
  ];

  let firstReplicaChose = false;
  if (filterPodAffinity(room, occupancy, workload)) {
    const choices = admittedNow(room, limits);
    const scores = leastAllocatedScores(occupancy, demand.requests);
    const first = choices.reduce(
      (best, node) => (scores[node]! > scores[best]! ? node : best),
      choices[0] ?? -1,
    );
    if (first >= 0) followFirstReplica(room, nodes, workload, first);
    firstReplicaChose = choices.some((node) => room.perNode[node] === 0);
  }
  return { room, limits: foldLimits(room, limits), firstReplicaChose };
}

function admittedNow(room: Room, limits: readonly DomainLimit[]): number[] {
  return limits.reduce((open, limit) => {
    const ceiling = ceilingOf(limit);
    return open.filter((node) => (limit.counts[limit.codes[node]!] ?? 0) < ceiling);
  }, room.open());
}

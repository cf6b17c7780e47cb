import { type ClusterContents, oldestAge } from '../cluster/cluster-contents.js';
import { compareText } from '../ordering.js';
import { BindingRun } from './counting/binding-run.js';
import { countUnderLimit } from './counting/domain-limits.js';
import { type Filtered, type NodeScope, runFilters } from './filters/filters.js';
import { type HeldRoom, isSameRequest, joinRuns, occupancyWith } from './held-room.js';
import { intersectTerms } from '../workload/merged-affinity.js';
import { admit, namespaceSources, quotasOf } from './admission/namespace-rules.js';
import { shortages } from './filters/node-resources.js';
import type { NodeSelectorTerm } from '../kubernetes/objects.js';
import { quotaCaps } from './admission/quota.js';
import type { Workload } from '../workload/workload.js';
import { sharedWorkspace } from './workspace.js';

const MAX_MERGED_TERMS = 10_000;
const MAX_REASONS = 20;

export interface FitOptions {
  within?: NodeScope;
  /** In creation order. */
  held?: readonly HeldRoom[];
}

export interface Fit {
  /** Absent while the cluster has no figures. */
  replicas?: number;
  /** What keeps one more replica out. */
  reasons: string[];
  notEvaluated: string[];
  /** Set when another order of binding may give another count. */
  orderDependent?: boolean;
  nodeAffinity?: {
    requiredDuringSchedulingIgnoredDuringExecution: { nodeSelectorTerms: NodeSelectorTerm[] };
  };
  stale?: boolean;
  observationTime?: string;
}

/** The number of further replicas that kube-scheduler would bind now, without preemption. */
export function fit(
  contents: ClusterContents,
  workload: Workload,
  { within, held = [] }: FitOptions = {},
): Fit {
  const { table, errors } = contents;
  if (!table) {
    const error = errors.nodes ?? errors.pods;
    const cause = error
      ? `${error.reason}: ${error.message}`
      : 'the cluster has not reported its nodes and pods';
    return { reasons: [`no figures yet: ${cause}`], notEvaluated: workload.notEvaluated };
  }

  const notEvaluated = new Set(workload.notEvaluated);
  const age = oldestAge(table, ...namespaceSources(contents, workload, notEvaluated));
  const asked = admit(contents, workload);
  const holders = joinRuns(held).map((entry) => ({ ...entry, ...admit(contents, entry.workload) }));
  const caps = [
    ...asked.demand.refusals.map((reason) => ({ replicas: 0, reason })),
    ...quotaCaps(quotasOf(contents, workload), asked, holders, notEvaluated),
  ];

  // Replicas of the very workload asked about are subtracted, which is exact in whatever order they bind.
  const last = holders.at(-1);
  const own = last && isSameRequest(last, { workload, within }) ? last : undefined;
  const occupancy = occupancyWith(table.value, holders.slice(0, -1), own ? undefined : last);

  const filtered = runFilters(occupancy, asked, within, notEvaluated, sharedWorkspace(occupancy.nodes.size));
  const onNodes = Math.max(0, count(filtered, notEvaluated) - (own?.replicas ?? 0));
  const replicas = caps.reduce((least, cap) => Math.min(least, cap.replicas), onNodes);
  const orderDependent = filtered.firstReplicaChose || filtered.limits.length > 1;
  if (orderDependent) notEvaluated.add('the order of binding may change the count; this one can be reached');

  const reserved = holders.reduce((sum, holder) => sum + holder.replicas, 0);
  const tally = [...filtered.room.tally(), ...shortages(filtered.room, occupancy, asked.demand.requests)];
  const nodeSelectorTerms = pinningTerms(workload, within, notEvaluated);
  return {
    replicas,
    reasons: [
      ...caps
        .filter((cap) => cap.replicas === replicas)
        .slice(0, MAX_REASONS)
        .map(({ reason }) => reason),
      ...(replicas === onNodes ? nodeReasons(tally, occupancy.nodes.size) : []),
      ...(reserved > 0 ? [`reservations hold room for ${plural(reserved, 'replica')}`] : []),
    ],
    notEvaluated: [...notEvaluated],
    ...(orderDependent && { orderDependent }),
    ...(nodeSelectorTerms && {
      nodeAffinity: { requiredDuringSchedulingIgnoredDuringExecution: { nodeSelectorTerms } },
    }),
    ...age,
  };
}

function count({ room, limits }: Filtered, notEvaluated: Set<string>): number {
  if (limits.length <= 1) {
    return Math.min(limits[0] ? countUnderLimit(room, limits[0]) : room.total(), Number.MAX_SAFE_INTEGER);
  }
  const open = room.open();
  const run = new BindingRun(room, limits, open);
  if (!run.complete) notEvaluated.add(`the count stopped at ${run.total} replicas; more may fit`);
  for (const node of open) {
    const obstacle = run.obstacle(node);
    if (obstacle) room.cap(node, run.placed[node]!, room.cause(obstacle.reason));
  }
  return run.total;
}

function pinningTerms(
  { nodeTerms }: Workload,
  within: NodeScope | undefined,
  notEvaluated: Set<string>,
): NodeSelectorTerm[] | undefined {
  if (!within?.terms) return nodeTerms;
  if (within.terms.length * (nodeTerms?.length ?? 1) <= MAX_MERGED_TERMS)
    return intersectTerms(nodeTerms, within.terms);
  notEvaluated.add(`nodeAffinity is left out: it would have more than ${MAX_MERGED_TERMS} terms`);
  return undefined;
}

function nodeReasons(tally: [reason: string, nodes: number][], size: number): string[] {
  if (size === 0) return ['the cluster has no nodes'];
  const sorted = tally
    .filter(([, nodes]) => nodes > 0)
    .sort((a, b) => b[1] - a[1] || compareText(a[0], b[0]));
  const others = sorted.splice(MAX_REASONS).reduce((sum, [, nodes]) => sum + nodes, 0);
  if (others > 0) sorted.push(['other reasons', others]);
  return sorted.map(([reason, nodes]) => `${plural(nodes, 'node')}: ${reason}`);
}

function plural(amount: number, noun: string): string {
  return `${amount} ${noun}${amount === 1 ? '' : 's'}`;
}

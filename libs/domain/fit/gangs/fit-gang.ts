import type { ClusterContents } from '../../cluster/cluster-contents.js';
import { getOrCreate } from '../../lookup.js';
import { compareText } from '../../ordering.js';
import { claimKey, isForOneNode } from '../../storage/pod-volumes.js';
import type { Workload } from '../../workload/workload.js';
import { ON_ONE_NODE } from '../filters/volume-doubts.js';
import type { FitOptions } from '../fit-options.js';
import type { Fit } from '../fit.js';
import { heldRoom } from '../prepare.js';
import { MAX_REASONS } from '../reasons.js';
import { assign, type Assignment } from './assignment.js';
import { gangCaps, leastOf } from './gang-caps.js';
import { gangPreemption } from './gang-preemption.js';
import { gangReasons } from './gang-reasons.js';
import { pack, type Packed } from './packer.js';
import type { Together } from './parts.js';
import { prepareGang, type Problem } from './prepare-gang.js';
import { bindsUnaided } from './stranding.js';

const MAX_NAMED_DOMAINS = 100;
const MAY_STRAND =
  'kube-scheduler by itself may put a pod where it strands another: an assignment prevents that';

/** Where the pod sets that a rule keeps together have room. */
export interface TopologyFit {
  podSets: string[];
  key: string;
  /** Those with the most copies first. */
  domains: { name: string; copies: number }[];
}

export interface GangFit extends Omit<Fit, 'withPreemption'> {
  copies?: number;
  topology?: TopologyFit[];
  assignment?: Assignment;
  withPreemption?: Fit['withPreemption'] & { copies?: number };
}

/** How many whole copies of a workload a packing holds now. */
export function fitGang(contents: ClusterContents, workload: Workload, options: FitOptions): GangFit {
  const prepared = prepareGang(contents, workload, options);
  if ('reasons' in prepared) return prepared;
  const { notEvaluated, age } = prepared;
  const caps = gangCaps(prepared);
  const limit = leastOf(caps);
  const problem = prepared.problemIn(prepared.state);
  const { gang, rules, parts } = problem;
  const packed = pack(gang, parts, limit);
  const { copies, ceiling, packing } = packed;
  if (copies === 0 && packing.isSpent)
    return { reasons: ['the search for a packing was cut short'], notEvaluated: [...notEvaluated], ...age };

  if (copies < ceiling)
    notEvaluated.add(`another packing of the pod sets may hold more copies, ${ceiling} at most`);
  for (const note of claimsAcrossNodes(packed)) notEvaluated.add(note);
  const assignment = copies > 0 && options.include?.includes('assignment') ? assign(problem) : undefined;
  if (typeof assignment === 'string') notEvaluated.add(assignment);
  const orderDependent = dependsOnOrder(problem, copies);
  if (orderDependent && copies > 0 && !assignment && !bindsUnaided(gang, 1)) notEvaluated.add(MAY_STRAND);
  const { withPreemption, hint } = options.state
    ? {}
    : gangPreemption(gang, { copies, limit }, prepared, options);
  return {
    copies,
    ...(withPreemption && { withPreemption }),
    reasons: [
      ...caps.flatMap((cap) => (cap.copies === copies ? [cap.reason] : [])).slice(0, MAX_REASONS),
      ...(copies < limit ? gangReasons(packed, rules) : []),
      ...heldRoom(gang.state, gang.members[0]!.request, options.reserved ?? []),
      ...(hint ? [hint] : []),
    ],
    notEvaluated: [...notEvaluated],
    ...(orderDependent && { orderDependent }),
    ...(rules.length > 0 && { topology: rules.map((rule) => topologyOf(rule, packed)) }),
    ...(typeof assignment === 'object' && { assignment }),
    ...age,
  };
}

function dependsOnOrder({ gang, rules }: Problem, copies: number): boolean {
  if (gang.members.some(({ firstReplicaChose }) => firstReplicaChose)) return true;
  return copies > 0 && ((rules.length > 0 && gang.members.length > 1) || !bindsUnaided(gang, copies));
}

/** The filters see one pod set at a time, and so miss a claim for one node that two of them take to different ones. */
function* claimsAcrossNodes({ packing }: Packed): Iterable<string> {
  const nodeOf = new Map<string, number>();
  for (const member of packing.gang.members) {
    for (const claim of member.request.volumes?.claims.filter(isForOneNode) ?? []) {
      for (const node of packing.countsOf(member).keys())
        if (getOrCreate(nodeOf, claimKey(claim), () => node) !== node) yield `${claim.title}: ${ON_ONE_NODE}`;
    }
  }
}

function topologyOf({ members, domains }: Together, { packing }: Packed): TopologyFit {
  const first = members[0]!;
  const pods = new Map<number, number>();
  for (const [node, count] of packing.countsOf(first)) {
    const code = domains.codes[node]!;
    pods.set(code, (pods.get(code) ?? 0) + count);
  }
  return {
    podSets: members.map(({ request }) => request.podSet.name),
    key: domains.key,
    domains: Array.from(pods, ([code, count]) => ({
      name: domains.names[code]!,
      copies: count / first.count,
    }))
      .sort((a, b) => b.copies - a.copies || compareText(a.name, b.name))
      .slice(0, MAX_NAMED_DOMAINS),
  };
}

// Node affinities under which kube-scheduler binds every pod of one copy, in whatever order they come.
import type { NodeSelectorTerm } from '../../kubernetes/objects.js';
import {
  intersectTerms,
  MAX_MERGED_TERMS,
  type NodeAffinity,
  requiring,
} from '../../workload/merged-affinity.js';
import { assumeOn, type NodeCounts, podInfoOf } from '../assume.js';
import { countReplicas } from '../counting/count.js';
import type { PodSetRequest } from '../filters/filter.js';
import { runFilters } from '../filters/filters.js';
import { anyNodeBut, termsNaming } from '../node-terms.js';
import { selects } from './coupling.js';
import { bindsInEveryOrder } from './every-order.js';
import { type Gang, gangOf, isPlain, type Member } from './members.js';
import { pack, packForAnyOrder } from './packer.js';
import type { Problem } from './prepare-gang.js';
import { bindsUnaided } from './stranding.js';

export type Assignment = { podSet: string; nodeAffinity: NodeAffinity }[];

/** Lists of terms, of which a node has to match each. Undefined stands for every node. */
type Conditions = (NodeSelectorTerm[] | undefined)[];

const NOT_FOUND =
  'assignment is left out: no node affinity was found under which the pods are sure to bind in any order';
const TOO_LARGE = `assignment is left out: a node affinity would have more than ${MAX_MERGED_TERMS} terms`;

/** For a gang of which a copy fits. Without an assignment, it gives the note that says why. */
export function assign(problem: Problem): Assignment | string {
  const { gang, rules } = problem;
  const added = rules.length === 0 && bindsUnaided(gang, 1) ? [] : (steering(problem) ?? byTrial(problem));
  if (!added) return NOT_FOUND;
  const assignment: Assignment = [];
  for (const { index, request } of gang.members) {
    const conditions = [request.podSet.nodeTerms, request.scope?.terms, ...(added[index] ?? [])];
    if (conditions.reduce((product, terms) => product * (terms?.length ?? 1), 1) > MAX_MERGED_TERMS)
      return TOO_LARGE;
    const terms = conditions.reduce(intersectTerms) ?? anyNodeBut([], gang.state.nodes);
    assignment.push({ podSet: request.podSet.name, nodeAffinity: requiring(terms) });
  }
  return assignment;
}

/** Sends each member to the nodes that are held for it, if its pods are sure to bind there. They meet its own affinity. */
export function assignHeld(
  { state, members, scratch }: Gang,
  held: readonly number[][],
): Assignment | string {
  const requests = members.map((member) => pinned(member, held[member.index]!));
  const isSafe =
    bindsUnaided(gangOf(state, requests, scratch, new Set()), 1) ||
    bindsInEveryOrder(state, requests, scratch);
  if (!isSafe) return NOT_FOUND;
  return members.map(({ index, request }) => ({
    podSet: request.podSet.name,
    nodeAffinity: requiring(termsNaming(held[index]!, state.nodes)),
  }));
}

/** For each member, what to add to its own node affinity. */
function steering({ gang, rules, parts }: Problem): Conditions[] | undefined {
  const packing = packForAnyOrder(gang, parts);
  if (!packing) return undefined;
  const { nodes } = gang.state;
  const claims = gang.members.map((member) => packing.countsOf(member));
  const claimed = [...new Set(claims.flatMap((counts) => [...counts.keys()]))];
  const added: Conditions[] = [];
  for (const member of gang.members) {
    const own = claims[member.index]!;
    const ownNodes = [...own.keys()];
    if (isPlain(member) && member.request.podSet.spread.length === 0) {
      // It need only keep off the nodes that the others count on, which leaves the scheduler its choice of the rest.
      const avoided = claimed.filter((node) => !own.has(node));
      added.push([
        ...rules
          .filter(({ members }) => members.includes(member))
          .map(({ domains }) => domains.termsOf(domains.codes[ownNodes[0]!]!)),
        avoided.length > 0 ? anyNodeBut(avoided, nodes) : undefined,
      ]);
    } else if (bindsOnOwnNodes(gang, member, claims)) added.push([termsNaming(ownNodes, nodes)]);
    else return undefined;
  }
  return added;
}

/** Whether a member with rules between pods binds on the nodes that it has claimed, whatever the others do on theirs. */
function bindsOnOwnNodes({ state, members, scratch }: Gang, member: Member, claims: NodeCounts[]): boolean {
  const { affinity, spread } = member.request.podSet;
  const own = [...claims[member.index]!.keys()];
  const worst = state.fork();
  for (const { index, request } of members) {
    if (index === member.index) continue;
    // These two rules can be broken by another member's pod being absent, so its worst is not all that it claims.
    if (selects(spread, request.podSet)) return false;
    const both = [...own, ...claims[index]!.keys()];
    const isOneDomain = ({ topologyKey }: { topologyKey: string }): boolean =>
      new Set(both.map((node) => state.nodes.label(topologyKey).codes[node])).size === 1;
    if (selects(affinity, request.podSet) && !affinity.every(isOneDomain)) return false;
    assumeOn(worst, podInfoOf(request), claims[index]!);
  }
  const request = pinned(member, own);
  const { replicas, orderDependent } = countReplicas(runFilters(worst, request, scratch));
  return orderDependent ? bindsInEveryOrder(worst, [request], scratch) : replicas >= member.count;
}

/** For a small gang on a tight fit: pins the members to a packing's nodes, or to none, and tries every order. */
function byTrial({ gang, rules, parts }: Problem): Conditions[] | undefined {
  const { state, members, scratch } = gang;
  const { packing, copies } = pack(gang, parts, 1);
  const nodes = members.map((member) => [...packing.countsOf(member).keys()]);
  const requests = members.map((member) => pinned(member, nodes[member.index]!));
  if (copies > 0 && bindsInEveryOrder(state, requests, scratch))
    return nodes.map((own) => [termsNaming(own, state.nodes)]);
  const unpinned = members.map(({ request }) => request);
  return rules.length === 0 && bindsInEveryOrder(state, unpinned, scratch) ? [] : undefined;
}

function pinned({ request, alone }: Member, nodes: readonly number[]): PodSetRequest {
  const mask = new Uint8Array(alone.length);
  for (const node of nodes) mask[node] = 1;
  return { ...request, scope: { name: request.podSet.name, mask } };
}

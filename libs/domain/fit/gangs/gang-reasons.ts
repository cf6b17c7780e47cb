import type { ClusterState } from '../../cluster/cluster-state.js';
import { countReplicas } from '../counting/count.js';
import { insufficient } from '../filters/node-resources.js';
import { runFilters } from '../filters/filters.js';
import { MAX_REASONS, nodeReasons, plural } from '../reasons.js';
import { isPlain, type Member } from './members.js';
import type { Packed } from './packer.js';
import type { Packing } from './packing.js';
import type { Together } from './parts.js';

/** The pod sets that an answer gives reasons for. */
const MAX_MEMBERS = 5;

/** What keeps one more copy off the nodes. */
export function gangReasons({ packing, copies }: Packed, rules: readonly Together[]): string[] {
  const { state, members } = packing.gang;
  const about = (some: readonly Member[], reasonsOf: (member: Member) => string[]): string[] =>
    some
      .slice(0, MAX_MEMBERS)
      .flatMap((member) =>
        reasonsOf(member).map((reason) => `pod set ${member.request.podSet.name}: ${reason}`),
      )
      .slice(0, MAX_REASONS);

  const limiting = members.filter(({ total, count }) => total < (copies + 1) * count);
  if (limiting.length > 0) return about(limiting, (member) => countIn(state, member, packing).reasons);

  const crowded = about(members, (member) => whyCrowdedOut(packing, member));
  if (crowded.length > 0) return crowded;
  const further = copies > 0 ? 'one more copy' : 'a copy';
  if (rules.length === 0) return [`each pod set has room, but not all of ${further} together`];
  return rules.map(({ members: some, domains: { key, codes } }) => {
    if (!state.nodes.order.some((node) => codes[node]! >= 0)) return `no node has a ${key}`;
    const whose =
      some.length < members.length ? ` of ${some.map(({ request }) => request.podSet.name).join(', ')}` : '';
    return `no ${key} has room for ${further}${whose}`;
  });
}

function countIn(
  state: ClusterState,
  { request }: Member,
  { gang }: Packing,
): { replicas: number; reasons: string[] } {
  const cycle = runFilters(state, request, gang.scratch);
  return { ...countReplicas(cycle), reasons: nodeReasons(cycle) };
}

/** Nothing if the packed copies leave room for the member's next share. */
function whyCrowdedOut(packing: Packing, member: Member): string[] {
  if (!isPlain(member)) {
    const { replicas, reasons } = countIn(packing.asState(), member, packing);
    return replicas < member.count ? reasons : [];
  }
  const slots = packing.gang.state.nodes.order;
  let room = 0;
  for (let at = 0; at < slots.length && room < member.count; at++) room += packing.room(member, slots[at]!);
  if (room >= member.count) return [];
  return packing.needsOf(member).flatMap(({ resource, free, each }) => {
    let nodes = 0;
    for (let node = 0; node < free.length; node++) if (member.alone[node]! > 0 && free[node]! < each) nodes++;
    return nodes > 0 ? [`${plural(nodes, 'node')}: ${insufficient(resource)}`] : [];
  });
}

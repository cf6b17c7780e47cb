// kube-scheduler binds one pod at a time, and may put a small one on the only node that a large one fits.
import type { Gang, Member } from './members.js';

/** True if it is certain that the scheduler binds so many copies with no help, in whatever order they come. */
export function bindsUnaided(gang: Gang, copies: number): boolean {
  return gang.members.every((member) => {
    const { limits, total, count, isCoupled, firstReplicaChose } = member;
    if (isCoupled || firstReplicaChose || limits.length > 1) return false;
    // Under a spread constraint, a place lost in the emptiest domain is lost in all of them.
    const spare = (total - copies * count) / Math.max(1, limits[0]?.counted.length ?? 1);
    const others = gang.members.filter((other) => other !== member);
    return lossByPods(member, others, copies) <= spare || lossByNodes(gang, member, others, copies) <= spare;
  });
}

function requested({ request }: Member, resource: string): number {
  return Number(request.resources.requests.get(resource) ?? 0n);
}

/** The most places that the member can lose, if each of the others' pods does the worst that its size allows. */
function lossByPods(member: Member, others: readonly Member[], copies: number): number {
  let loss = 0;
  for (const other of others) {
    const ratios = Array.from(
      member.request.resources.requests,
      ([resource, each]) => requested(other, resource) / Number(each),
    );
    loss += copies * other.count * Math.ceil(Math.max(0, ...ratios));
  }
  return loss;
}

/** The most places that the member can lose, if every node gets as many of the others' pods as could come to it. */
function lossByNodes({ state }: Gang, member: Member, others: readonly Member[], copies: number): number {
  const kept = member.alone.slice();
  for (const [resource, amount] of member.request.resources.requests) {
    const [free, each] = [state.free(resource).slice(), Number(amount)];
    for (const other of others) {
      const [taken, pods, { alone }] = [requested(other, resource), copies * other.count, other];
      if (taken > 0)
        for (let node = 0; node < free.length; node++) free[node]! -= taken * Math.min(pods, alone[node]!);
    }
    for (let node = 0; node < free.length; node++) {
      if (free[node]! < kept[node]! * each) kept[node] = Math.max(0, Math.floor(free[node]! / each));
    }
  }
  let loss = 0;
  for (let node = 0; node < kept.length; node++) loss += member.alone[node]! - kept[node]!;
  return loss;
}

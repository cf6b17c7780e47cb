import type { ContainerPort } from '../../kubernetes/objects.js';
import type { Occupancy } from '../occupancy.js';
import type { Room } from '../room.js';

const ANY_ADDRESS = '0.0.0.0';

function conflict(a: ContainerPort, b: ContainerPort): boolean {
  if (a.hostPort !== b.hostPort || (a.protocol || 'TCP') !== (b.protocol || 'TCP')) return false;
  const [first, second] = [a.hostIP || ANY_ADDRESS, b.hostIP || ANY_ADDRESS];
  return first === second || first === ANY_ADDRESS || second === ANY_ADDRESS;
}

const inUse = ({ hostPort }: ContainerPort): string => `host port ${hostPort} is in use`;

/** A node where a port is taken holds no replica, and any other holds one. */
export function filterHostPorts(room: Room, occupancy: Occupancy, ports: readonly ContainerPort[]): void {
  const [first] = ports;
  if (!first) return;
  for (const { hostPorts, nodes } of occupancy.exclusiveResidents()) {
    const taken = hostPorts.find((theirs) => ports.some((ours) => conflict(ours, theirs)));
    if (!taken) continue;
    const cause = room.cause(inUse(taken));
    for (const node of nodes) room.cap(node, 0, cause);
  }
  room.capAll(1, inUse(first));
}

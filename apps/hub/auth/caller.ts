import type { TokenRecord } from '#store/repositories/tokens.js';
import type { FleetView } from '../scope/fleet-view.js';

/** The holder of one of the hub's tokens, an agent with an identity of its own, or a person who has signed in. */
export interface Caller extends Pick<
  TokenRecord,
  'id' | 'role' | 'cluster' | 'description' | 'scope' | 'expiresAt'
> {
  /** Set for one of the hub's tokens. */
  hash?: string;
}

/** Who a request is from, and the fleet as they may know it. */
export interface Asker {
  caller: Caller;
  fleet: FleetView;
}

declare module 'fastify' {
  interface FastifyRequest {
    // Both are set on every route that has a permission.
    caller: Caller;
    fleet: FleetView;
  }
}

export function agentOf(cluster: string): Caller {
  return { id: `agent:${cluster}`, role: 'agent', cluster, description: null, scope: null, expiresAt: null };
}

export function hasExpired({ expiresAt }: Caller): boolean {
  return expiresAt !== null && expiresAt.getTime() <= Date.now();
}

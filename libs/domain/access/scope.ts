import type { ResourceList } from '../kubernetes/objects.js';

/** A caller's team, and what it is confined to. A field that is absent confines nothing. This is stored data. */
export interface Scope {
  team?: string;
  /** A label selector, as it was written. */
  clusterSelector?: string;
  namespaces?: string[];
  /** What the team's reservations may hold together. */
  maxReserved?: ResourceList;
}

/** Null if none of the fields is set. */
export function scopeIn({ team, clusterSelector, namespaces, maxReserved }: Scope): Scope | null {
  const scope = { team, clusterSelector, namespaces, maxReserved };
  return Object.values(scope).some((value) => value !== undefined) ? scope : null;
}

/** A caller without a scope may renew and release any reservation. One with a scope, only its team's. */
export function ownsReservation(scope: Scope | null, team: string | null): boolean {
  return !scope || (scope.team ?? null) === team;
}

import type { Caller } from '../auth/caller.js';

const TEAM = 'team:';

/** Whose names a caller's ApplicationSets have: its team's, or without one its own. */
export function ownerOf({ id, scope }: Caller): string {
  return scope?.team ? TEAM + scope.team : `caller:${id}`;
}

export function teamOf(owner: string): string | undefined {
  return owner.startsWith(TEAM) ? owner.slice(TEAM.length) : undefined;
}

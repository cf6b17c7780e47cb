export const AUDIT_ACTIONS = [
  'cluster.create',
  'cluster.update',
  'cluster.delete',
  'cluster.rebind',
  'node-pool.create',
  'node-pool.update',
  'node-pool.delete',
  'node-group.create',
  'node-group.update',
  'node-group.delete',
  'token.create',
  'token.revoke',
  'reservation.create',
  'reservation.renew',
  'reservation.release',
  'application-set.update',
  'application-set.forget',
] as const;

/** One change. It never holds a secret. */
export interface AuditEvent {
  action: (typeof AUDIT_ACTIONS)[number];
  /** `KIND/NAME`. */
  target: string;
  cluster?: string;
  /** The team that it concerns. By default, the actor's. */
  team?: string;
  details?: object;
}

/** The actions that a filter stands for: itself, or as in `token` all of a kind. */
export function actionsLike(filter: string): AuditEvent['action'][] {
  return AUDIT_ACTIONS.filter((action) => action === filter || action.startsWith(`${filter}.`));
}

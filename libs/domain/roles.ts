export const ROLES = ['admin', 'scheduler', 'reader', 'agent'] as const;
export type Role = (typeof ROLES)[number];

/** `read` covers the queries too: fit, and placement without reserving. */
export type Permission = 'read' | 'reserve' | 'report' | 'administer';

const HOLDERS: Record<Permission, readonly Role[]> = {
  read: ['admin', 'scheduler', 'reader'],
  reserve: ['admin', 'scheduler'],
  report: ['admin', 'agent'],
  administer: ['admin'],
};

export function rolesWith(permission: Permission): readonly Role[] {
  return HOLDERS[permission];
}

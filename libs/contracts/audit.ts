import { z } from 'zod';
import { actionsLike, AUDIT_ACTIONS } from '#domain/access/audit.js';
import { pageQuery } from './cluster.js';
import { historyQuery } from './history.js';
import { clusterName, timestamp } from './scalars.js';
import { teamName } from './scope.js';

const line = z.string().regex(/^\P{Cc}{1,600}$/u, 'expected one line of text');

export const auditQuery = z.object({
  actor: line.optional().describe("An actor, or an actor's description."),
  action: z
    .string()
    .refine(
      (filter) => actionsLike(filter).length > 0,
      `expected a kind, such as token, or one of ${AUDIT_ACTIONS.join(', ')}`,
    )
    .optional()
    .describe('Such as token.create, or token for all of that kind.'),
  target: line.optional().describe('Such as cluster/prod-1.'),
  team: teamName.optional().describe("The actor's, or that of the token or the reservation."),
  cluster: clusterName.optional(),
  since: historyQuery.shape.since,
  limit: z.coerce.number().int().min(1).max(1000).default(100),
  continue: pageQuery.shape.continue,
});

export const auditEntrySchema = z.object({
  time: timestamp,
  actor: z.string().describe("A token's id, `admin` for the admin token, or `oidc:` and a person's subject."),
  actorDescription: z.string().optional(),
  team: z.string().optional(),
  action: z.string(),
  target: z.string().describe('KIND/NAME.'),
  cluster: z.string().optional(),
  details: z.record(z.string(), z.unknown()).optional(),
});

export const auditListSchema = z.object({
  items: z.array(auditEntrySchema).describe('Newest first.'),
  continue: z.string().optional(),
  warnings: z.array(z.string()).optional(),
});

export type AuditOptions = Partial<
  Record<'actor' | 'action' | 'target' | 'team' | 'cluster' | 'since' | 'continue', string>
> & { limit?: number };
export type AuditEntry = z.infer<typeof auditEntrySchema>;
export type AuditList = z.infer<typeof auditListSchema>;

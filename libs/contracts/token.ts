import { z } from 'zod';
import { ROLES } from '#domain/roles.js';
import { clusterName, maybe, parsedBy, timestamp } from './scalars.js';
import { checkScope, scopeFields, shownScope } from './scope.js';

export const tokenRequestSchema = z
  .strictObject({
    role: z.enum(ROLES),
    cluster: maybe(clusterName).describe('The one cluster that an agent token may report on.'),
    expiresAt: maybe(timestamp),
    description: maybe(z.string().regex(/^\P{Cc}{0,256}$/u, 'one line of at most 256 characters')),
    ...scopeFields,
  })
  .refine(({ role, cluster }) => (role === 'agent') === (cluster !== undefined), {
    path: ['cluster'],
    message: 'an agent token needs a cluster, and no other role takes one',
  })
  .transform(parsedBy(checkScope));

export const tokenSchema = z.object({
  id: z.string(),
  role: z.enum(ROLES),
  cluster: z.string().optional(),
  description: z.string().optional(),
  ...shownScope,
  createdAt: timestamp,
  expiresAt: timestamp.optional(),
  lastUsedAt: timestamp.optional().describe('To within a minute. Absent if no use has been recorded.'),
});

export const identitySchema = tokenSchema.omit({ cluster: true, createdAt: true, lastUsedAt: true });

export const issuedTokenSchema = tokenSchema.extend({ token: z.string().describe('Shown only here.') });
export const tokenListSchema = z.object({
  items: z.array(tokenSchema),
  warnings: z.array(z.string()).optional(),
});

export type TokenRequest = z.input<typeof tokenRequestSchema>;
export type Token = z.infer<typeof tokenSchema>;
export type Identity = z.infer<typeof identitySchema>;
export type IssuedToken = z.infer<typeof issuedTokenSchema>;
export type TokenList = z.infer<typeof tokenListSchema>;

import { z } from 'zod';
import { claimValue, isSafeIssuer } from './agent-identity.js';
import { parsedBy, text } from './scalars.js';
import { checkScope, scopeFields } from './scope.js';

const word = text.pipe(claimValue);

/** A field that was left blank, as by a variable that was not set, must not give the whole fleet. */
function refuseBlanks(entry: unknown, context: z.RefinementCtx): unknown {
  for (const [field, value] of Object.entries(entry ?? {}))
    if (value === null)
      context.addIssue({ code: 'custom', path: [field], message: 'is blank: fill it in, or leave it out' });
  return entry;
}

const mapping = z
  .strictObject({
    group: text.pipe(z.string().min(1)),
    role: z.enum(['admin', 'scheduler', 'reader']),
    ...scopeFields,
  })
  .transform(parsedBy(checkScope));

/** The file of --oidc-config. */
export const oidcConfigSchema = z.strictObject({
  issuer: claimValue.refine(isSafeIssuer, 'expected an https URL'),
  clientId: word,
  audiences: z.array(word).max(32).default([]),
  scopes: z.array(word).max(32).default(['openid', 'profile', 'email']),
  groupsClaim: word.default('groups'),
  groups: z
    .array(z.preprocess(refuseBlanks, mapping))
    .min(1, 'map a group at least, or nobody can sign in')
    .max(1000)
    .superRefine((groups, context) => {
      const names = groups.map(({ group }) => group);
      const index = names.findIndex((name, at) => names.indexOf(name) < at);
      if (index >= 0)
        context.addIssue({ code: 'custom', path: [index, 'group'], message: 'is mapped twice' });
    }),
});

export type OidcConfig = z.output<typeof oidcConfigSchema>;

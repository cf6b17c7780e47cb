import { z } from 'zod';
import { type Scope, scopeIn } from '#domain/access/scope.js';
import { InvalidInput, quoted } from '#domain/invalid-input.js';
import { parseLabelSelector } from '#domain/kubernetes/label-selector.js';
import type { Role } from '#domain/roles.js';
import { atMost, boundedRecord, labelKey, maybe, parsedBy, quantity, text } from './scalars.js';
import { namespaceName } from './workload-template.js';

const NATIVE_RESOURCE = /^(cpu|memory|pods|ephemeral-storage|hugepages-.+)$/;

export const teamName = text.pipe(
  z.string().regex(/^[A-Za-z0-9][\w.@/-]{0,127}$/, 'a team has 1 to 128 letters, digits and "._@/-"'),
);

/** An empty one would select every cluster, and is more likely a variable that was not set. */
export const narrowingSelector = z
  .string()
  .max(4096)
  .transform(
    parsedBy((selector) => {
      if (parseLabelSelector(selector).length === 0) throw new InvalidInput('must not be empty');
      return selector.trim();
    }),
  );

/** A misspelt resource would cap nothing. */
function checkedCap(cap: Record<string, string>): Record<string, string> {
  const names = Object.keys(cap);
  if (names.length === 0) throw new InvalidInput('name a resource at least, or leave it out');
  const unknown = names.find(
    (name) => /^(requests|limits)\./.test(name) || !(NATIVE_RESOURCE.test(name) || name.includes('/')),
  );
  if (unknown)
    throw new InvalidInput(`${quoted(unknown)} is not a resource (such as cpu, memory or nvidia.com/gpu)`);
  return cap;
}

export const scopeFields = {
  team: maybe(teamName).describe('It renews and releases only the reservations of this team.'),
  clusterSelector: maybe(narrowingSelector).describe('A label selector. No other cluster exists for it.'),
  namespaces: maybe(
    atMost(1000, z.array(namespaceName).min(1, 'name a namespace at least, or leave it out')) as z.ZodType<
      string[],
      string[]
    >,
  ).describe('No other namespace exists for it.'),
  maxReserved: maybe(boundedRecord(labelKey, quantity, 64).transform(parsedBy(checkedCap))).describe(
    "It gets no reservation that would take its team's past these amounts.",
  ),
};

/** Refuses a scope that would not be enforced. */
export function checkScope<Given extends Scope & { role: Role }>(given: Given): Given {
  const [field] = Object.entries(scopeIn(given) ?? {}).find(([, value]) => value !== undefined) ?? [];
  if (field && given.role !== 'scheduler' && given.role !== 'reader')
    throw new InvalidInput(`applies to the roles scheduler and reader, not to ${given.role}`, field);
  if (given.maxReserved && !given.team) throw new InvalidInput('needs a team too', 'maxReserved');
  return given;
}

export const shownScope = {
  team: z.string().optional(),
  clusterSelector: z.string().optional(),
  namespaces: z.array(z.string()).optional(),
  maxReserved: z.record(z.string(), z.string()).optional(),
};

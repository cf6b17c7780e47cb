import { z } from 'zod';
import { InvalidInput } from '#domain/invalid-input.js';
import { type Registration, registrationSchema } from './cluster.js';
import { nodeGroupName, type NodeGroupSpec, nodeGroupSpecSchema } from './node-group.js';
import { atMost, clusterName, flag, maybe, parsedBy } from './scalars.js';
import { narrowingSelector } from './scope.js';

const declaredCluster = registrationSchema
  .extend({ name: clusterName })
  .describe('The whole registration: a field that is left out is cleared.');

const written = z.strictObject({
  clusters: atMost(10_000, z.array(declaredCluster)).default([]),
  nodeGroups: atMost(1000, z.array(nodeGroupSpecSchema.extend({ name: nodeGroupName }))).default([]),
  prune: maybe(narrowingSelector).describe(
    'A label selector. Clusters that have it and are not given are removed.',
  ),
  dryRun: flag.default(false),
});

export const applyRequestSchema = written.transform(
  parsedBy((request: z.output<typeof written>) => {
    for (const field of ['clusters', 'nodeGroups'] as const) {
      const seen = new Set<string>();
      const twice = request[field].find(({ name }) => seen.size === seen.add(name).size);
      if (twice) throw new InvalidInput(`"${twice.name}" is given twice`, field);
    }
    if (request.prune && request.clusters.length === 0)
      throw new InvalidInput('no cluster is given, so it would remove all that it selects', 'prune');
    return request;
  }),
);

const value = z.unknown().optional();

export const applyResultSchema = z.object({
  items: z.array(
    z.object({
      kind: z.enum(['cluster', 'node-group']),
      name: z.string(),
      outcome: z.enum(['created', 'updated', 'unchanged', 'pruned']),
      changes: z.array(z.object({ field: z.string(), before: value, after: value })),
    }),
  ),
  dryRun: z.boolean().describe('If true, nothing was stored.'),
  warnings: z.array(z.string()).optional(),
});

export const registrationListSchema = z.object({
  items: z.array(z.object({ name: z.string() }).loose()).describe('As POST /v1/apply takes them.'),
  warnings: z.array(z.string()).optional(),
});

export type DeclaredCluster = Registration & { name: string };
export interface ApplyRequest {
  clusters?: DeclaredCluster[];
  nodeGroups?: (NodeGroupSpec & { name: string })[];
  prune?: string;
  dryRun?: boolean;
}
export type ParsedApplyRequest = z.output<typeof applyRequestSchema>;
export type ApplyResult = z.infer<typeof applyResultSchema>;
export type RegistrationList = { items: DeclaredCluster[]; warnings?: string[] };

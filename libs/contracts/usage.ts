import { z } from 'zod';
import { USAGE_FIGURES } from '#domain/usage/cluster-usage.js';
import { parseGrouping } from '#domain/usage/usage-key.js';
import { clusterFilterQuery } from './cluster-query.js';
import { age, clusterParams, nodeSchema } from './cluster.js';
import { objectName } from './kubernetes.js';
import { clusterName, parsedBy, timestamp } from './scalars.js';

export const usageQuery = clusterFilterQuery.extend({
  by: z
    .string()
    .max(400)
    .default('namespace')
    .transform(parsedBy(parseGrouping))
    .describe('namespace, priority, label:KEY or node-label:KEY'),
  clusters: z
    .string()
    .transform((text) => text.split(','))
    .pipe(z.array(clusterName))
    .optional()
    .describe('Names, with commas between. By default, all.'),
  limit: z.coerce
    .number()
    .int()
    .min(1)
    .max(10_000)
    .default(1000)
    .describe('The keys past these are added up as <other>.'),
});

const figure = z.string();
const resources = z
  .record(
    z.string(),
    z.object({
      ...(Object.fromEntries(USAGE_FIGURES.map((name) => [name, figure.optional()])) as Record<
        (typeof USAGE_FIGURES)[number],
        z.ZodOptional<typeof figure>
      >),
      requested: figure,
      pending: figure,
    }),
  )
  .describe(
    "By namespace, `quota` is the sum over the clusters that set one, and `requestedUnderQuota` is what is requested in those. By a node's label, the nodes' own figures are there too.",
  );

export const usageSchema = z.object({
  items: z
    .array(
      z.object({
        key: z
          .string()
          .describe('<none> without the label, and <unknown> where an agent does not report it.'),
        nodes: z.int().optional(),
        resources,
        stale: z.object({ resources }).optional().describe('The share that comes from stale figures.'),
      }),
    )
    .describe('Those with the most CPU requested first.'),
  clusterCount: z.int(),
  staleClusterCount: z.int(),
  unobservedClusterCount: z.int().describe('Clusters with no figures yet, which add nothing.'),
  observationTime: timestamp.optional().describe('Of the oldest figures in the sums.'),
  warnings: z.array(z.string()).optional(),
});

/** Some pods of one workload. */
export const workloadPodsSchema = z.object({
  namespace: z.string(),
  workload: z
    .string()
    .optional()
    .describe('Such as Deployment/web. Absent for pods without a known controller.'),
  pods: z.int(),
  requests: z.record(z.string(), z.string()).describe('Of them all together.'),
});

export const explainedPodsSchema = workloadPodsSchema.extend({ reasons: z.array(z.string()) });

export const pendingListSchema = z.object({
  items: z.array(explainedPodsSchema).describe("With the scheduler's reasons."),
  gated: z
    .array(explainedPodsSchema)
    .optional()
    .describe('Pods that the scheduler may not try yet, with their gates.'),
  ...age,
  warnings: z.array(z.string()).optional(),
});

export const nodeParams = clusterParams.extend({ node: objectName });

export const nodeDetailsSchema = nodeSchema.extend({
  pods: z.array(workloadPodsSchema),
  ...age,
  warnings: z.array(z.string()).optional(),
});

export type UsageOptions = Omit<z.input<typeof usageQuery>, 'limit'> & { limit?: number };
export type Usage = z.infer<typeof usageSchema>;
export type PendingList = z.infer<typeof pendingListSchema>;
export type NodeDetails = z.infer<typeof nodeDetailsSchema>;

import { z } from 'zod';
import type { SortOrder } from '#domain/selection/cluster-filter.js';
import { parsePropertySelector } from '#domain/selection/property-selector.js';
import { clusterResourcesSchema, clusterSchema, pageQuery } from './cluster.js';
import { duration, labelSelectorText, parsedBy, timestamp } from './scalars.js';

export const apiKind = z
  .string()
  .regex(
    /^(?:[-a-z0-9.]+\/)?v\w+\/[A-Za-z]\w*$/,
    'expected GROUP/VERSION/Kind, such as apps/v1/Deployment or v1/Pod',
  );

/** What the list, the totals and the watch select on. */
export const clusterFilterQuery = z.object({
  labelSelector: labelSelectorText.optional(),
  propertySelector: z
    .string()
    .max(4096)
    .transform(parsedBy(parsePropertySelector))
    .optional()
    .describe(
      'Such as kubernetes-fleet.io/node-count>=3,resources.kubernetes-fleet.io/available-memory>64Gi',
    ),
  apiKinds: z
    .string()
    .max(4096)
    .transform((text) =>
      text
        .split(',')
        .map((kind) => kind.trim())
        .filter(Boolean),
    )
    .pipe(z.array(apiKind))
    .optional()
    .describe('Kinds that a cluster must serve, such as apps/v1/Deployment,batch.volcano.sh/v1alpha1/Job'),
  maxAge: duration.optional().describe('Leaves out clusters whose resource figures are older, or absent.'),
});

function sortOrder(text: string): SortOrder {
  const name = text.replace(/^-/, '');
  return { property: name === 'name' || name === '' ? undefined : name, descending: name !== text };
}

export const clusterListQuery = pageQuery.extend({
  ...clusterFilterQuery.shape,
  sortBy: z
    .string()
    .regex(/^-?[\w./-]{0,400}$/, 'expected a property or "name", with "-" in front for descending')
    .transform(sortOrder)
    .optional()
    .describe('A property or "name", with "-" in front for descending.'),
});

export const revisionText = z
  .string()
  .regex(/^\d{1,15}$/, 'expected a revision, as a list gives it')
  .transform(Number);

export const watchQuery = clusterFilterQuery.extend({
  since: revisionText
    .optional()
    .describe("A list's revision. Without one, the watch starts with every cluster."),
});

export const watchEventSchema = z.discriminatedUnion('type', [
  z.object({ type: z.literal('UPDATED'), revision: z.string(), name: z.string(), cluster: clusterSchema }),
  z.object({ type: z.literal('REMOVED'), revision: z.string(), name: z.string() }),
]);

const totals = {
  clusterCount: z.int(),
  nodeCount: z.int().optional().describe('Absent if no cluster has reported its nodes.'),
  resources: clusterResourcesSchema,
};

export const fleetTotalsSchema = z.object({
  revision: z.string(),
  ...totals,
  readyClusterCount: z.int(),
  unobservedClusterCount: z.int().describe('Clusters with no resource figures yet, which add nothing.'),
  observationTime: timestamp.optional().describe('Of the oldest figures in the totals.'),
  stale: z.object(totals).describe('The share of the totals that is stale.'),
  warnings: z.array(z.string()).optional(),
});

export type ClusterSelectors = z.input<typeof clusterFilterQuery>;
export type WatchEvent = z.infer<typeof watchEventSchema>;
export type FleetTotals = z.infer<typeof fleetTotalsSchema>;

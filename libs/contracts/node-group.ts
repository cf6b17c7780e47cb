import { z } from 'zod';
import type { HyperNodeMember } from '#domain/kubernetes/objects.js';
import { age, clusterResourcesSchema } from './cluster.js';
import { objectName } from './kubernetes.js';
import { clusterName, integer, labelKey, maybe } from './scalars.js';
import { strictLabelSelector } from './workload-selectors.js';

export const nodeGroupName = z
  .string()
  .refine(
    (name) => clusterName.safeParse(name).success,
    'a node group name has 1 to 253 lower-case letters, digits, "-" and ".", and starts and ends with a letter or digit',
  );

export const nodeGroupParams = z.object({ name: nodeGroupName });

const member = z.strictObject({
  type: z.enum(['Node', 'HyperNode']),
  selector: z.strictObject({
    exactMatch: maybe(z.object({ name: objectName })),
    regexMatch: maybe(z.object({ pattern: z.string().describe('RE2. It may match anywhere in the name.') })),
    labelMatch: maybe(strictLabelSelector),
  }),
}) satisfies z.ZodType<HyperNodeMember>;

/** Leaves the members to `checkMembers`, which can be slow. */
export const nodeGroupSpecSchema = z
  .object({ tier: integer.pipe(z.number().min(0).max(1000)), members: z.array(member) })
  .describe('The spec of a Volcano HyperNode.');

export const nodeGroupSchema = z.object({
  name: z.string(),
  tier: z.int(),
  members: z.array(z.object({ type: z.string(), selector: z.record(z.string(), z.unknown()).optional() })),
});

export const nodeGroupListSchema = z.object({
  items: z.array(nodeGroupSchema),
  warnings: z.array(z.string()).optional(),
});

export const nodeGroupQuery = z.object({
  groupBy: labelKey
    .optional()
    .describe('One group for each value of this node label, in place of the defined ones.'),
});

const groupFigures = clusterResourcesSchema.valueType.omit({ pending: true }).required({ untainted: true });

export const countedGroupSchema = z.object({
  name: z.string(),
  tier: z.int().optional(),
  source: z
    .enum(['hub', 'cluster'])
    .optional()
    .describe("Defined in the hub, or the cluster's own HyperNode."),
  nodeCount: z.int().optional(),
  readyNodeCount: z.int().optional(),
  resources: z.record(z.string(), groupFigures).optional(),
  error: z.string().optional().describe('Why the group cannot be counted.'),
});

export const countedGroupListSchema = z.object({
  items: z.array(countedGroupSchema),
  ...age,
  nodeCounts: z
    .object(age)
    .optional()
    .describe('The age of the counts alone, which outlive a failure to list pods.'),
  warnings: z.array(z.string()).optional(),
});

export type NodeGroupSpec = { tier: number; members: HyperNodeMember[] };
export type ParsedNodeGroupSpec = z.output<typeof nodeGroupSpecSchema>;
export type NodeGroup = z.infer<typeof nodeGroupSchema>;
export type NodeGroupList = z.infer<typeof nodeGroupListSchema>;
export type CountedGroup = z.infer<typeof countedGroupSchema>;
export type CountedGroupList = z.infer<typeof countedGroupListSchema>;

import { z } from 'zod';
import { EXTRAS } from '#domain/fit/fit-options.js';
import { age, taintSchema } from './cluster.js';
import { nodeGroupName } from './node-group.js';
import { addedNodesSchema, unknownPools } from './node-pool.js';
import { clusterName, labelKey, labelSelectorText, maybe } from './scalars.js';
import { namespaceName } from './workload-template.js';
import { countedWorkloadSchema, workloadSchema } from './workload.js';

export const fitRequestSchema = z.strictObject({
  workload: workloadSchema,
  namespace: maybe(namespaceName).describe("In place of the manifest's. Its quota and defaults apply."),
  clusters: maybe(z.array(clusterName).max(10_000)).describe('By default, all.'),
  labelSelector: maybe(labelSelectorText).describe("On the clusters' labels."),
  nodeGroup: maybe(nodeGroupName).describe('Counts only the nodes of this group.'),
  topologyKey: maybe(labelKey).describe('A node label: each copy lies within one of its values.'),
  include: maybe(z.array(z.enum(EXTRAS)).max(10)).describe('What to work out beside the count.'),
});

export const scaleUpOnly = maybe(z.array(z.literal('scaleUp')).max(10)).describe(
  'With scaleUp, the room on nodes that pools could add is used too, after the room that exists.',
);

const requirements = z
  .array(z.object({ key: z.string(), operator: z.string(), values: z.array(z.string()).optional() }))
  .optional();

const nodeAffinity = z.object({
  requiredDuringSchedulingIgnoredDuringExecution: z.object({
    nodeSelectorTerms: z.array(z.object({ matchExpressions: requirements, matchFields: requirements })),
  }),
});

const withPreemption = z.object({
  replicas: z.int().optional().describe('Absent with several pod sets.'),
  copies: z.int().optional(),
  victims: z
    .array(z.object({ namespace: z.string(), priority: z.int(), pods: z.int() }))
    .describe('The pods that would be evicted to make all that room.'),
});

export const clusterFitSchema = z.object({
  name: z.string(),
  replicas: z
    .int()
    .optional()
    .describe('Absent with several pod sets, and while the cluster has no figures.'),
  copies: z.int().optional().describe('How many times the whole workload fits. Absent if it has no pods.'),
  reasons: z.array(z.string()).describe('What keeps one more replica out.'),
  notEvaluated: z.array(z.string()).describe('What could change the count and is not modelled.'),
  orderDependent: z.boolean().optional().describe('Another order of binding may give another count.'),
  withPreemption: withPreemption
    .optional()
    .describe("If included: the total, today's room with it, once pods of lower priority have given way."),
  withScaleUp: z
    .object({
      replicas: z.int().optional(),
      copies: z.int().optional(),
      pools: addedNodesSchema,
      unknownPools,
    })
    .optional()
    .describe(
      "If included: the total, today's room with it, once these nodes are added. The cloud may refuse them.",
    ),
  waiting: z
    .object({
      pods: z.int(),
      requests: z.record(z.string(), z.string()),
      atMost: z.boolean().optional().describe('Some of them may want other nodes.'),
    })
    .optional()
    .describe('Pending pods that could run on the same nodes. The count does not leave room for them.'),
  taints: z
    .array(taintSchema)
    .optional()
    .describe("The cluster's own, which keep placements away and not the count."),
  assignment: z
    .array(z.object({ podSet: z.string(), nodeAffinity }))
    .optional()
    .describe("If included: give one copy's pods these, and kube-scheduler binds them all, in any order."),
  topology: z
    .array(
      z.object({
        podSets: z.array(z.string()),
        key: z.string(),
        domains: z.array(z.object({ name: z.string(), copies: z.int() })),
      }),
    )
    .optional()
    .describe(
      'For each rule that keeps pod sets together: the label values or HyperNodes that hold the copies.',
    ),
  nodeAffinity: nodeAffinity
    .optional()
    .describe(
      'Pins the workload to the nodes that were counted. Absent when nothing constrains it, or as `notEvaluated` says.',
    ),
  ...age,
});

export const fitAnswerSchema = z.object({
  clusters: z.array(clusterFitSchema),
  workload: countedWorkloadSchema.describe('What was counted.'),
  warnings: z.array(z.string()).optional().describe('What was given and not used.'),
});

export type FitRequest = Omit<z.input<typeof fitRequestSchema>, 'workload'> & { workload: object };
export type ParsedFitRequest = z.output<typeof fitRequestSchema>;
export type ClusterFit = z.infer<typeof clusterFitSchema>;
export type FitAnswer = z.infer<typeof fitAnswerSchema>;

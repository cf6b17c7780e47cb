import { z } from 'zod';
import { age } from './cluster.js';
import { nodeGroupName } from './node-group.js';
import { clusterName, labelSelectorText, maybe } from './scalars.js';
import { namespaceName } from './workload-template.js';
import { countedWorkloadSchema, workloadSchema } from './workload.js';

export const fitRequestSchema = z.strictObject({
  workload: workloadSchema,
  namespace: maybe(namespaceName).describe("In place of the manifest's. Its quota and defaults apply."),
  clusters: maybe(z.array(clusterName).max(10_000)).describe('By default, all.'),
  labelSelector: maybe(labelSelectorText).describe("On the clusters' labels."),
  nodeGroup: maybe(nodeGroupName).describe('Counts only the nodes of this group.'),
});

const requirements = z
  .array(z.object({ key: z.string(), operator: z.string(), values: z.array(z.string()).optional() }))
  .optional();

export const clusterFitSchema = z.object({
  name: z.string(),
  replicas: z.int().optional().describe('Absent while the cluster has no figures.'),
  copies: z
    .int()
    .optional()
    .describe("`replicas` over the pod set's count, rounded down. Absent for a count of 0."),
  reasons: z.array(z.string()).describe('What keeps one more replica out.'),
  notEvaluated: z.array(z.string()).describe('What could change the count and is not modelled.'),
  orderDependent: z.boolean().optional().describe('Another order of binding may give another count.'),
  nodeAffinity: z
    .object({
      requiredDuringSchedulingIgnoredDuringExecution: z.object({
        nodeSelectorTerms: z.array(z.object({ matchExpressions: requirements, matchFields: requirements })),
      }),
    })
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

import { z } from 'zod';
import { SUMMED_FIGURES } from '#domain/history/fleet-history.js';
import { clusterFilterQuery } from './cluster-query.js';
import { clusterResourcesSchema, conditionSchema } from './cluster.js';
import { duration, timestamp } from './scalars.js';

export const historyQuery = z.object({
  since: z
    .union(
      [timestamp.transform(Date.parse), duration.transform((milliseconds) => Date.now() - milliseconds)],
      'expected a time (2030-01-31T12:00:00Z) or a duration (24h)',
    )
    .optional()
    .describe('A time, or a duration before now. By default, all that is kept.'),
});

export const fleetHistoryQuery = clusterFilterQuery.extend(historyQuery.shape);

const amount = z.string().optional();

const sample = z.object({
  time: timestamp.describe(
    'The start of the period at whose end these figures stood. They hold until the next sample.',
  ),
  nodeCount: z.int().optional(),
  readyNodeCount: z.int().optional(),
  resources: clusterResourcesSchema,
  worst: z
    .object({
      readyNodeCount: z.int().optional(),
      mostDown: z
        .object({ nodeCount: z.int(), readyNodeCount: z.int() })
        .optional()
        .describe('The moment at which most nodes were not Ready.'),
      resources: z.record(
        z.string(),
        z.object({
          requested: amount,
          pending: amount,
          allocatable: amount,
          schedulable: amount,
          fullest: z
            .object({ requested: z.string(), allocatable: z.string() })
            .optional()
            .describe('The moment at which the greatest share was requested.'),
        }),
      ),
    })
    .optional()
    .describe(
      'The figures that were worse within the period than at its end: the most that was requested or pending, and the least of the others.',
    ),
  stale: z.boolean(),
  wasStale: z.boolean().describe('Whether the figures went stale at any time in the period.'),
});

export const historySchema = z.object({
  items: z.array(sample).describe('Oldest first. The first may be from before `since`, and held then.'),
  warnings: z.array(z.string()).optional(),
});

export const fleetHistorySchema = z.object({
  stepSeconds: z.int(),
  items: z
    .array(
      z.object({
        time: timestamp.describe('The start of the step at whose end these sums stood.'),
        clusterCount: z.int().describe('Those that had figures by then.'),
        staleClusterCount: z.int().describe('Those of them that were stale at any time in the step.'),
        resources: z
          .record(z.string(), z.record(z.enum(SUMMED_FIGURES), z.string()))
          .describe('CPU, memory, pods and GPUs.'),
      }),
    )
    .describe('Oldest first, from the first step in which a cluster had figures.'),
  warnings: z.array(z.string()).optional(),
});

export const eventListSchema = z.object({
  items: z
    .array(conditionSchema.omit({ lastTransitionTime: true }).extend({ time: timestamp }))
    .describe('Newest first.'),
  warnings: z.array(z.string()).optional(),
});

export type History = z.infer<typeof historySchema>;
export type FleetHistory = z.infer<typeof fleetHistorySchema>;
export type EventList = z.infer<typeof eventListSchema>;

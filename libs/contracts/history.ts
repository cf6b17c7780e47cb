import { z } from 'zod';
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

const sample = z.object({
  time: timestamp.describe(
    'The start of the period at whose end these figures stood. They hold until the next sample.',
  ),
  nodeCount: z.int().optional(),
  resources: clusterResourcesSchema,
  stale: z.boolean(),
  wasStale: z.boolean().describe('Whether the figures went stale at any time in the period.'),
});

export const historySchema = z.object({
  items: z.array(sample).describe('Oldest first. The first may be from before `since`, and held then.'),
  warnings: z.array(z.string()).optional(),
});

export const eventListSchema = z.object({
  items: z
    .array(conditionSchema.omit({ lastTransitionTime: true }).extend({ time: timestamp }))
    .describe('Newest first.'),
  warnings: z.array(z.string()).optional(),
});

export type History = z.infer<typeof historySchema>;
export type EventList = z.infer<typeof eventListSchema>;

import { z } from 'zod';
import { pageQuery } from './cluster.js';
import { fitAnswerSchema, fitRequestSchema } from './fit.js';
import { clusterName, duration, integer, maybe, timestamp } from './scalars.js';
import { countedWorkloadSchema } from './workload.js';

const DEFAULT_TTL_SECONDS = 300;

export const replicaCount = integer.pipe(z.number().min(0).max(1_000_000));

const ttlSeconds = integer.pipe(z.number().min(1).max(86_400));

export const reservationTerms = z.strictObject({ ttlSeconds: ttlSeconds.default(DEFAULT_TTL_SECONDS) });

export const maxAge = duration
  .optional()
  .describe(
    "A cluster with older figures is not eligible. By default 5m, or the cluster's staleAfter if that is longer.",
  );

export const reservationRequestSchema = fitRequestSchema
  .pick({ workload: true, namespace: true, nodeGroup: true })
  .extend({
    cluster: clusterName,
    replicas: replicaCount.pipe(z.number().min(1)),
    maxAge,
    ...reservationTerms.shape,
  });

export const renewalSchema = z.strictObject({
  ttlSeconds: maybe(ttlSeconds).describe('From now. By default, the same as last time.'),
});

export const idempotencyHeader = z.object({
  'idempotency-key': z
    .string()
    .regex(/^[ -~]{1,255}$/, 'expected 1 to 255 printable ASCII characters')
    .optional(),
});

export const reservationListQuery = pageQuery
  .pick({ limit: true, continue: true })
  .extend({ cluster: clusterName.optional() });

export const reservationSchema = z.object({
  id: z.string(),
  cluster: z.string(),
  workload: z
    .object({ kind: z.string(), name: z.string(), namespace: z.string(), ...countedWorkloadSchema.shape })
    .partial(),
  nodeGroup: z.string().optional(),
  replicas: z.int(),
  remaining: z.int().describe('The replicas not yet seen bound, for which room is still held.'),
  podLabels: z.record(z.string(), z.string()).describe('Put these on the pods.'),
  ttlSeconds: z.int(),
  createdAt: timestamp,
  expiresAt: timestamp,
});

export const grantedReservationSchema = reservationSchema.extend({
  warnings: fitAnswerSchema.shape.warnings,
});

export const reservationListSchema = z.object({
  items: z.array(reservationSchema),
  continue: z.string().optional(),
  warnings: z.array(z.string()).optional(),
});

export type ReservationRequest = Omit<z.input<typeof reservationRequestSchema>, 'workload'> & {
  workload: object;
};
export type ParsedReservationRequest = z.output<typeof reservationRequestSchema>;
export type Reservation = z.infer<typeof reservationSchema>;
export type GrantedReservation = z.infer<typeof grantedReservationSchema>;
export type ReservationList = z.infer<typeof reservationListSchema>;

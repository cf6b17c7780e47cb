import { z } from 'zod';
import { InvalidInput } from '#domain/invalid-input.js';
import { checkSelector } from '#domain/reservations/selector.js';
import { asReplicas, checkCopies, isGang } from '#domain/placement/gangs.js';
import { pageQuery } from './cluster.js';
import { clusterFitSchema, fitAnswerSchema, fitRequestSchema, scaleUpOnly } from './fit.js';
import { clusterName, duration, integer, maybe, parsedBy, timestamp } from './scalars.js';
import { strictLabelSelector } from './workload-selectors.js';
import { countedWorkloadSchema } from './workload.js';

const DEFAULT_TTL_SECONDS = 300;

export const replicaCount = integer.pipe(z.number().min(0).max(1_000_000));

const ttlSeconds = integer.pipe(z.number().min(1).max(86_400));

export const reservationTerms = z.strictObject({
  ttlSeconds: ttlSeconds.default(DEFAULT_TTL_SECONDS),
  selector: maybe(strictLabelSelector).describe(
    "Finds the pods, in the workload's namespace, so that they need no `podLabels`. Those that are bound already do not count.",
  ),
});

export const maxAge = duration
  .optional()
  .describe(
    "A cluster with older figures is not eligible. By default 5m, or the cluster's staleAfter if that is longer.",
  );

const atLeastOne = maybe(replicaCount.pipe(z.number().min(1)));

const written = fitRequestSchema
  .pick({ workload: true, namespace: true, nodeGroup: true, topologyKey: true })
  .extend({
    cluster: clusterName,
    replicas: atLeastOne.describe('Pods of a workload that is no gang. Give this or `copies`.'),
    copies: atLeastOne.describe('Whole copies of the workload. 1 by default for a gang.'),
    include: scaleUpOnly,
    maxAge,
    ...reservationTerms.shape,
  });

export const reservationRequestSchema = written.transform(
  parsedBy((asked: z.output<typeof written>) => {
    const given = asReplicas(asked);
    const { workload, replicas, selector } = given;
    const isWhole = isGang(given) || (workload.cohesion === 'gang' && replicas === undefined);
    const request = { ...given, copies: given.copies ?? (isWhole ? 1 : undefined) };
    checkCopies(request);
    if ((replicas ?? request.copies) === undefined)
      throw new InvalidInput('give replicas or copies', 'replicas');
    if (selector) checkSelector(selector, workload, 'selector');
    return request;
  }),
);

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

const podLabels = z.record(z.string(), z.string());

export const reservationSchema = z.object({
  id: z.string(),
  cluster: z.string(),
  workload: z
    .object({ kind: z.string(), name: z.string(), namespace: z.string(), ...countedWorkloadSchema.shape })
    .partial(),
  nodeGroup: z.string().optional(),
  copies: z.int().optional().describe('Present if it was reserved by copies.'),
  replicas: z.int().describe('The pods of all its pod sets.'),
  remaining: z.int().describe('The replicas not yet seen bound, for which room is still held.'),
  resources: z.record(z.string(), z.string()).describe('What it still holds.'),
  onNewNodes: z
    .int()
    .optional()
    .describe('How many of its replicas, or copies, were granted on nodes that a pool had yet to add.'),
  podLabels: podLabels.describe('Put these on the pods. Empty with a `selector`.'),
  selector: z
    .object({
      matchLabels: podLabels.optional(),
      matchExpressions: z
        .array(z.object({ key: z.string(), operator: z.string(), values: z.array(z.string()).optional() }))
        .optional(),
    })
    .optional(),
  podSets: z
    .array(z.object({ name: z.string(), replicas: z.int(), remaining: z.int(), podLabels }))
    .optional()
    .describe(
      'With several pod sets: the same for each. These `podLabels` leave no doubt which a pod is of.',
    ),
  ttlSeconds: z.int(),
  createdBy: z
    .string()
    .optional()
    .describe('Who asked for it, as the audit trail names them. Absent if an earlier release granted it.'),
  creatorDescription: z.string().optional().describe("That token's description, or that person's name."),
  team: z.string().optional(),
  createdAt: timestamp,
  expiresAt: timestamp,
});

export const newReservationSchema = reservationSchema.extend({
  assignment: clusterFitSchema.shape.assignment.describe(
    'For one copy of a gang: the node affinity that sends each pod set to the nodes that are held for it.',
  ),
  notEvaluated: clusterFitSchema.shape.notEvaluated.optional(),
});

export const grantedReservationSchema = newReservationSchema.extend({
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
export type NewReservation = z.infer<typeof newReservationSchema>;
export type GrantedReservation = z.infer<typeof grantedReservationSchema>;
export type ReservationList = z.infer<typeof reservationListSchema>;

import { z } from 'zod';
import { InvalidInput } from '#domain/invalid-input.js';
import { asReplicas, checkCopies, isGang } from '#domain/placement/gangs.js';
import { type Division, DIVISIONS } from '#domain/placement/policy.js';
import { checkSelector } from '#domain/reservations/selector.js';
import { apiKind } from './cluster-query.js';
import { clusterFitSchema, fitAnswerSchema, fitRequestSchema, scaleUpOnly } from './fit.js';
import { policySchema } from './placement-policy.js';
import { maxAge, newReservationSchema, replicaCount, reservationTerms } from './reservation.js';
import { boundedRecord, clusterName, integer, maybe, parsedBy, timestamp } from './scalars.js';

const DEFAULT_TOLERATION_SECONDS = 300;
const YEAR_SECONDS = 365 * 86_400;

const perCluster = maybe(boundedRecord(clusterName, replicaCount, 10_000));

export const placementFields = fitRequestSchema
  .pick({ namespace: true, nodeGroup: true, topologyKey: true })
  .extend({
    policy: policySchema,
    include: scaleUpOnly,
    maxAge,
    apiKinds: maybe(z.array(apiKind).max(32)).describe('Kinds that a cluster must serve.'),
    workload: maybe(fitRequestSchema.shape.workload),
    replicas: maybe(replicaCount).describe(
      "With `division`, `weights` or `reserve`, the workload's count by default.",
    ),
    copies: maybe(replicaCount).describe(
      'In place of `replicas`: whole copies of the workload, none of which is split. 1 by default for a gang.',
    ),
    division: maybe(z.enum(DIVISIONS)).describe('FreeRoom by default, or StaticWeight if there are weights.'),
    weights: perCluster.describe('For StaticWeight. A cluster that is left out gets nothing.'),
    current: perCluster.describe(
      'The replicas, or with `copies` the copies, that each cluster has now. As few as possible are moved.',
    ),
    tolerationSeconds: maybe(integer.pipe(z.number().min(0).max(YEAR_SECONDS))).describe(
      'How long current replicas stay in a cluster that is not eligible. 300 by default.',
    ),
    reserve: maybe(reservationTerms).describe('Reserves all the new replicas, or with a shortfall none.'),
  });

/** Fields that mean nothing without another. */
const NEEDS = [
  ['replicas', 'workload'],
  ['copies', 'workload'],
  ['include', 'workload'],
  ['topologyKey', 'workload'],
  ['namespace', 'workload'],
  ['nodeGroup', 'workload'],
  ['division', 'replicas'],
  ['weights', 'replicas'],
  ['reserve', 'replicas'],
] as const;

type Written = z.output<typeof placementFields>;

/** A request that has no use for a count asks only which clusters have room, and nothing is divided. */
function defaultReplicas({ workload, division, weights, reserve }: Written): number | undefined {
  if (!workload || workload.countSource === 'unknown' || !(division ?? weights ?? reserve)) return undefined;
  const { count } = workload.podSets[0]!;
  if (!replicaCount.safeParse(count).success) {
    throw new InvalidInput(`${count} replicas are too many to place`, 'workload');
  }
  return count;
}

/** A kind whose pods must be in one cluster may be placed by replicas too, if it has one pod set. `current` then counts those. */
function defaultCopies(given: Written): number | undefined {
  const { workload, replicas, current, division, weights, reserve } = given;
  if (isGang(given)) return 1;
  const isWhole = workload?.cohesion === 'gang' && replicas === undefined && !current;
  return isWhole && (division ?? weights ?? reserve) ? 1 : undefined;
}

function refuseToSplitGang({ workload, replicas = 0, division, policy }: Written): void {
  const clusters = policy.numberOfClusters ?? policy.clusterNames?.size ?? Infinity;
  if (workload?.cohesion !== 'gang' || replicas <= 1 || clusters <= 1 || division === 'Duplicated') return;
  throw new InvalidInput(
    `${workload.title} is a gang, which cannot be split: give copies in place of replicas, or pick one cluster, as PickN does with numberOfClusters: 1`,
    'policy',
  );
}

/** Fills in the defaults, and refuses fields that contradict each other. */
export function settlePlacement(asked: Written): ParsedPlacementRequest {
  const given = asReplicas(asked);
  const copies = given.copies ?? defaultCopies(given);
  const replicas = given.replicas ?? (copies === undefined ? defaultReplicas(given) : undefined);
  const request = { ...given, replicas, copies };
  const present = { ...request, replicas: replicas ?? copies };
  for (const [field, needed] of NEEDS) {
    if (request[field] !== undefined && present[needed] === undefined) {
      throw new InvalidInput(`needs ${needed} too`, field);
    }
  }
  const { weights, division = weights ? 'StaticWeight' : 'FreeRoom' } = request;
  if (weights && division !== 'StaticWeight')
    throw new InvalidInput(`do not apply to ${division}`, 'weights');
  checkCopies(request);
  refuseToSplitGang(request);
  if (given.reserve?.selector) checkSelector(given.reserve.selector, given.workload!, 'reserve.selector');
  return {
    ...request,
    division,
    tolerationSeconds: request.tolerationSeconds ?? DEFAULT_TOLERATION_SECONDS,
  };
}

export const placementRequestSchema = placementFields.transform(parsedBy(settlePlacement));

const scoreTerms = z
  .array(z.object({ weight: z.int(), score: z.int(), reason: z.string() }))
  .optional()
  .describe("What each of the policy's preferred terms adds to the score, in their order.");

export const placementSchema = z.object({
  selected: z.array(
    z.object({
      name: z.string(),
      score: z.int(),
      scoreTerms,
      replicas: z
        .int()
        .optional()
        .describe('Its share, the current replicas included. Absent with several pod sets.'),
      copies: z.int().optional().describe('Its share, in a placement by copies.'),
      fit: z
        .int()
        .optional()
        .describe('The further replicas that fitted before this placement. Absent with several pod sets.'),
      fitCopies: z.int().optional().describe('The further copies that fitted, in a placement by copies.'),
      onNewNodes: z
        .int()
        .optional()
        .describe('How many of its replicas, or copies, have room only once a pool has added nodes.'),
      notEvaluated: clusterFitSchema.shape.notEvaluated.optional(),
      nodeAffinity: clusterFitSchema.shape.nodeAffinity.describe('Pins the workload to the node group.'),
      reservation: newReservationSchema
        .optional()
        .describe('For what the share adds to the current replicas.'),
      stale: z.boolean(),
      observationTime: timestamp
        .optional()
        .describe('Absent only for a tolerated cluster that has no figures yet.'),
      tolerated: z
        .object({ reasons: z.array(z.string()), until: timestamp })
        .optional()
        .describe(
          'The cluster is not eligible. It gets no new replicas, and keeps its current ones until then.',
        ),
    }),
  ),
  rejected: z.array(
    z.object({
      name: z.string(),
      reasons: z.array(z.string()),
      score: z.int().optional().describe('With preferred terms, if it passed the filters.'),
      scoreTerms,
    }),
  ),
  moves: z
    .array(
      z.object({
        from: z.string(),
        replicas: z.int().describe('Of all pod sets.'),
        copies: z.int().optional(),
        reasons: z.array(z.string()),
      }),
    )
    .optional()
    .describe('Present if `current` was given: the replicas that are to leave each cluster, and why.'),
  shortfall: z
    .object({ clusters: z.int().optional(), replicas: z.int().optional(), copies: z.int().optional() })
    .optional()
    .describe('How many were asked for and not found. Absent if there were enough.'),
  reserved: z.boolean().optional().describe('Present if `reserve` was given.'),
  workload: fitAnswerSchema.shape.workload.optional().describe('What was counted, if there is a workload.'),
  warnings: z.array(z.string()).optional(),
});

export type PlacementRequest = Omit<z.input<typeof placementFields>, 'workload'> & { workload?: object };
export type ParsedPlacementRequest = Written & {
  copies: number | undefined;
  division: Division;
  tolerationSeconds: number;
};
export type Placement = z.infer<typeof placementSchema>;

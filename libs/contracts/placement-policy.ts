// The `policy` of a KubeFleet placement. Strict, since a misspelt key would widen it to the whole fleet.
import { z } from 'zod';
import { InvalidInput } from '#domain/invalid-input.js';
import { requirementsOf } from '#domain/kubernetes/label-selector.js';
import type { ClusterTerm, Policy } from '#domain/placement/policy.js';
import { PROPERTY_OPERATORS, propertyRequirement } from '#domain/selection/property-selector.js';
import { clusterName, integer, labelKey, maybe, parsedBy, text } from './scalars.js';
import { strictLabelSelector } from './workload-selectors.js';
import { toleration } from './workload-template.js';

const MAX_CLUSTERS = 1000;
const MAX_TERMS = 10;
/** Each can put a reason in the answer for every cluster. */
const MAX_REQUIRED_EXPRESSIONS = 100;

const propertyName = z.string().regex(/^[\w./-]{1,400}$/, 'not a property name');

const propertyExpression = z
  .strictObject({
    name: propertyName,
    operator: z.enum(PROPERTY_OPERATORS),
    values: z.array(text).length(1, 'expected exactly one value'),
  })
  .transform(
    parsedBy(({ name, operator, values }) => {
      try {
        return propertyRequirement(name, operator, values[0]!);
      } catch (error) {
        throw new InvalidInput((error as Error).message, 'values');
      }
    }),
  );

const term = z.strictObject({
  labelSelector: maybe(strictLabelSelector),
  propertySelector: maybe(z.strictObject({ matchExpressions: maybe(z.array(propertyExpression).max(32)) })),
});

const WEIGHT_RANGE = 'a weight is from -100 to 100';

const preference = z.strictObject({
  weight: integer.pipe(z.number().min(-100, WEIGHT_RANGE).max(100, WEIGHT_RANGE)),
  preference: term.extend({
    propertySorter: maybe(
      z.strictObject({ name: propertyName, sortOrder: z.enum(['Ascending', 'Descending']) }),
    ),
  }),
});

const clusterAffinity = z.strictObject({
  requiredDuringSchedulingIgnoredDuringExecution: maybe(
    z.strictObject({ clusterSelectorTerms: maybe(z.array(term).max(MAX_TERMS)) }),
  ),
  preferredDuringSchedulingIgnoredDuringExecution: maybe(z.array(preference).max(100)),
});

const spreadConstraint = z.strictObject({
  topologyKey: labelKey,
  maxSkew: integer.pipe(z.number().min(1)).default(1),
  whenUnsatisfiable: z.enum(['DoNotSchedule', 'ScheduleAnyway']).default('DoNotSchedule'),
});

const written = z.strictObject({
  placementType: maybe(z.enum(['PickAll', 'PickN', 'PickFixed'])).describe('PickAll by default.'),
  numberOfClusters: maybe(integer.pipe(z.number().min(0).max(MAX_CLUSTERS))),
  clusterNames: maybe(z.array(text.pipe(clusterName)).max(MAX_CLUSTERS)),
  affinity: maybe(z.strictObject({ clusterAffinity: maybe(clusterAffinity) })),
  tolerations: maybe(z.array(toleration).max(100)),
  topologySpreadConstraints: maybe(z.array(spreadConstraint).max(MAX_TERMS)),
});

function termOf({ labelSelector = {}, propertySelector }: z.output<typeof term>): ClusterTerm {
  return { labels: requirementsOf(labelSelector), properties: propertySelector?.matchExpressions ?? [] };
}

function policyOf(policy: z.output<typeof written> | null): Policy {
  policy ??= {};
  const { placementType = 'PickAll', numberOfClusters, clusterNames = [], tolerations = [] } = policy;
  const { topologySpreadConstraints: spread = [] } = policy;
  const affinity = policy.affinity?.clusterAffinity;
  const required = affinity?.requiredDuringSchedulingIgnoredDuringExecution?.clusterSelectorTerms ?? [];
  const preferred = affinity?.preferredDuringSchedulingIgnoredDuringExecution ?? [];

  const check = (field: string, isGiven: boolean, isAllowed: boolean, isNeeded = false): void => {
    if (isGiven && !isAllowed) throw new InvalidInput(`does not apply to ${placementType}`, field);
    if (!isGiven && isAllowed && isNeeded) throw new InvalidInput(`${placementType} needs this`, field);
  };
  check('numberOfClusters', numberOfClusters !== undefined, placementType === 'PickN', true);
  check('clusterNames', clusterNames.length > 0, placementType === 'PickFixed', true);
  check('topologySpreadConstraints', spread.length > 0, placementType === 'PickN');
  check('affinity', required.length + preferred.length > 0, placementType !== 'PickFixed');

  const terms = required.map(termOf);
  if (
    terms.flatMap(({ labels, properties }) => [...labels, ...properties]).length > MAX_REQUIRED_EXPRESSIONS
  ) {
    throw new InvalidInput(`at most ${MAX_REQUIRED_EXPRESSIONS} required expressions in all`, 'affinity');
  }

  return {
    numberOfClusters,
    clusterNames: placementType === 'PickFixed' ? new Set(clusterNames) : undefined,
    required: terms,
    preferred: preferred.map(({ weight, preference }) => ({
      ...termOf(preference),
      weight,
      sorter: preference.propertySorter,
    })),
    tolerations,
    spread,
  };
}

export const policySchema = written.nullable().prefault({}).transform(parsedBy(policyOf));

export type PlacementPolicy = z.input<typeof written>;

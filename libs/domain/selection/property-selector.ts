import { InvalidInput, quoted } from '../invalid-input.js';
import type { Candidate } from './candidate.js';
import { rankOf } from './property-values.js';

export const PROPERTY_OPERATORS = ['Gt', 'Ge', 'Eq', 'Ne', 'Lt', 'Le'] as const;
export type PropertyOperator = (typeof PROPERTY_OPERATORS)[number];

export interface PropertyRequirement {
  name: string;
  operator: PropertyOperator;
  text: string;
  rank: bigint;
}

const SYMBOLS: Record<string, PropertyOperator> = {
  '>': 'Gt',
  '>=': 'Ge',
  '=': 'Eq',
  '==': 'Eq',
  '!=': 'Ne',
  '<': 'Lt',
  '<=': 'Le',
};

const TESTS: Record<PropertyOperator, (value: bigint, bound: bigint) => boolean> = {
  Gt: (value, bound) => value > bound,
  Ge: (value, bound) => value >= bound,
  Eq: (value, bound) => value === bound,
  Ne: (value, bound) => value !== bound,
  Lt: (value, bound) => value < bound,
  Le: (value, bound) => value <= bound,
};

const SEGMENT = '[A-Za-z0-9](?:[-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?';
const DOMAIN = '[a-z0-9](?:[-a-z0-9.]{0,251}[a-z0-9])?';

/** A label key that may go on with more segments, such as `kubernetes.azure.com/vm-sizes/Standard_D4s_v3/count`. */
export const PROPERTY_NAME = new RegExp(`^(?=.{1,400}$)(?:${DOMAIN}/)?${SEGMENT}(?:/${SEGMENT})*$`);

const CLAUSE = /^([^\s<>=!]+)\s*([<>=!]=|[<>=])\s*([^\s<>=!]+)$/;

export function propertyRequirement(
  name: string,
  operator: PropertyOperator,
  text: string,
): PropertyRequirement {
  return { name, operator, text, rank: rankOf(name, text) };
}

/** Parses `kubernetes-fleet.io/node-count>=3,k8s.io/k8s-version<1.35`. */
export function parsePropertySelector(selector: string): PropertyRequirement[] {
  if (selector.trim() === '') return [];
  return selector.split(',').map((clause, index) => {
    try {
      const [, name, symbol, text] = CLAUSE.exec(clause.trim()) ?? [];
      if (!name || !symbol || !text)
        throw new InvalidInput('expected a name, one of > >= = != < <=, and a value');
      return propertyRequirement(name, SYMBOLS[symbol]!, text);
    } catch (error) {
      throw new InvalidInput(`clause ${index + 1}, ${quoted(clause)}: ${(error as Error).message}`);
    }
  });
}

/** A missing property fails every operator, `Ne` included, as in KubeFleet. */
export function meetsProperty({ name, operator, rank }: PropertyRequirement, cluster: Candidate): boolean {
  const value = cluster.property(name);
  return value !== undefined && TESTS[operator](value.rank, rank);
}

/** Tells a misspelt property from a fleet that is merely full. */
export function unknownPropertyWarnings(names: Iterable<string>, fleet: readonly Candidate[]): string[] {
  return [...new Set(names)]
    .filter((name) => !fleet.some((cluster) => cluster.property(name)))
    .map((name) => `No cluster has the property ${quoted(name)}.`);
}

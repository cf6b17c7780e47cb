import { InvalidInput } from '../../invalid-input.js';
import type { ManifestDocument } from './documents.js';
import type { Field } from './field.js';

/** Kubernetes counts pods in 32 bits. */
const MAX_PODS = 2 ** 31 - 1;

export interface Count {
  pods: number;
  /** `implied` is a default. With `unknown`, 1 only stands in: the manifest does not settle the number. */
  source: 'stated' | 'implied' | 'unknown';
  /** A field that should hold the number and does not. */
  unreadable?: Field;
}

export const ONE_POD: Count = { pods: 1, source: 'implied' };

/** Not `010`, which kubectl reads as 8. */
export function wholeNumberAt(field: Field): number | undefined {
  return /^\+?(0\d?|[1-9]\d{0,9})$/.test(field.text ?? '') ? Number(field.text) : undefined;
}

/** A count that is not a number, such as `${REPLICAS}`, is no reason to refuse a fit, which does not depend on it. */
export function countAt(field: Field, byDefault = 1): Count {
  if (!field.isSet) return { pods: byDefault, source: 'implied' };
  const pods = wholeNumberAt(field);
  return pods === undefined ? { pods: 1, source: 'unknown', unreadable: field } : { pods, source: 'stated' };
}

/** A Job never runs more pods at once than it has completions to reach. */
export function jobCount(spec: Field): Count {
  const [parallelism, completions] = [countAt(spec.at('parallelism')), countAt(spec.at('completions'))];
  if (completions.unreadable) return completions;
  return completions.source === 'stated'
    ? { ...parallelism, pods: Math.min(parallelism.pods, completions.pods) }
    : parallelism;
}

/** A number that is worked out from other counts, and is only as certain as they are. */
export function countFrom(counts: Count[], pods: number): Count {
  const unknown = counts.find(({ source }) => source === 'unknown');
  return { ...(unknown ?? counts.find(({ source }) => source === 'stated') ?? ONE_POD), pods };
}

export function productOf({ title }: ManifestDocument, groups: Count, size: Count): Count {
  const pods = groups.pods * size.pods;
  if (pods > MAX_PODS) throw new InvalidInput(`${title} has more than ${MAX_PODS} pods in one pod set`);
  return countFrom([groups, size], pods);
}

import type { ManifestDocument } from './documents.js';
import type { Field } from './field.js';
import type { Shape } from './shapes.js';

/** Knows where one kind keeps its pods. */
export interface Reader {
  shape: Shape;
  /** Undefined if the document has no pods after all. */
  read(document: ManifestDocument, find: FindDocument): Reading | undefined;
}

/** Looks for another document of the same input. */
export type FindDocument = (kind: string, name: string, namespace?: string) => ManifestDocument | undefined;

export interface Reading {
  podSets: FoundPodSet[];
  /** Other documents that are part of this workload, and so are not workloads of their own. */
  parts?: ManifestDocument[];
  /** Set if the pods cannot be read without a document that is not there, which it names. */
  lacks?: string;
  /** A gang's pods must all be in one cluster. An Indexed Job numbers its pods from 0 in each. */
  cohesion?: 'gang' | 'indexed';
  warnings?: string[];
  notEvaluated?: string[];
}

export interface FoundPodSet {
  /** By default, the document's. */
  name?: string;
  count: Count;
  /** `{metadata?, spec}`, not validated yet. */
  template: Field;
  /** What the kind's controller gives to pods whose template does not say. */
  defaults?: { schedulerName?: string; priorityClassName?: string };
}

export interface Count {
  pods: number;
  /** `implied` is a default. With `unknown`, 1 only stands in: the manifest does not settle the number. */
  source: 'stated' | 'implied' | 'unknown';
  /** A field that should hold the number and does not. */
  unreadable?: Field;
}

export const ONE_POD: Count = { pods: 1, source: 'implied' };

/** A count that is not a number, such as `${REPLICAS}`, is no reason to refuse a fit, which does not depend on it. */
export function countAt(field: Field): Count {
  if (!field.isSet) return ONE_POD;
  return /^\+?\d{1,10}$/.test(field.text ?? '')
    ? { pods: Number(field.text), source: 'stated' }
    : { pods: 1, source: 'unknown', unreadable: field };
}

/** A Job never runs more pods at once than it has completions to reach. */
export function jobCount(spec: Field): Count {
  const [parallelism, completions] = [countAt(spec.at('parallelism')), countAt(spec.at('completions'))];
  if (completions.unreadable) return completions;
  return completions.source === 'stated'
    ? { ...parallelism, pods: Math.min(parallelism.pods, completions.pods) }
    : parallelism;
}

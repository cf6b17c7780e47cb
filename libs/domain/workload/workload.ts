import { type PodSet, preparePodSet } from './pod-set.js';
import type { WorkloadTemplate } from './pod-template.js';

/** What is to be run. All of its pod sets together are one copy. */
export interface Workload {
  podSets: PodSet[];
}

/** The workload of one template, whose copy is a single replica. */
export function prepareWorkload(template: WorkloadTemplate): Workload {
  return { podSets: [preparePodSet(template)] };
}

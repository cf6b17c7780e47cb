import type { WrittenWorkload } from '../workload/written-workload.js';
import type { Selected } from './place.js';
import type { Division } from './policy.js';

/** Under `Duplicated`, and by copies, each cluster runs the whole Job. */
export function splitWarnings(
  { title, cohesion }: WrittenWorkload,
  division: Division,
  selected: readonly Selected[],
): string[] {
  const clusters = selected.filter(({ replicas, copies }) => replicas && copies === undefined).length;
  if (cohesion !== 'indexed' || division === 'Duplicated' || clusters < 2) return [];
  return [
    `${title} is Indexed, and is split over ${clusters} clusters: each numbers its pods from 0, so they would repeat the same work`,
  ];
}

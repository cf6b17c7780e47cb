import type { ClusterState } from './cluster-state.js';
import type { NodeSet } from './node-set.js';
import type { ObjectList } from './object-list.js';
import type { DeclaredPool } from '../node-pools/declared.js';
import type { OptionalSectionName, SectionError, SectionItems } from '../snapshot/sections.js';

/** A value with its age. A stale one is the last that was observed, kept through a failure or silence. */
export interface Observed<T> {
  value: T;
  observationTime: string;
  stale: boolean;
}

/**
 * What is known of the inside of a cluster. Whatever has never been observed is absent. The values change in place as
 * deltas arrive, so an answer has to be drawn from them in one turn of the event loop.
 */
export type ClusterContents = {
  /** From the last good node list. It is newer than `state.nodes` while pods cannot be collected. */
  nodes?: Observed<NodeSet>;
  /** From the last snapshot whose nodes and pods were both good. */
  state?: Observed<ClusterState>;
  /** Which objects were cut down to the limits. */
  warnings?: string[];
  /** Whether the admission plugin of that name is on. Absent where that is not known. */
  extendedResourceToleration?: boolean;
  declaredPools?: readonly DeclaredPool[];
  /** Why sections of the latest snapshot failed. */
  errors: Partial<Record<keyof SectionItems, SectionError>>;
} & { [Name in OptionalSectionName]?: Observed<ObjectList<SectionItems[Name]>> };

/** The age of an answer drawn from several observations: as old as the oldest, and stale if any is. */
export function oldestAge(
  first: Observed<unknown>,
  ...others: (Observed<unknown> | undefined)[]
): Omit<Observed<never>, 'value'> {
  const all = [first, ...others.filter((each) => each !== undefined)];
  return {
    observationTime: all.map(({ observationTime }) => observationTime).sort()[0]!,
    stale: all.some(({ stale }) => stale),
  };
}

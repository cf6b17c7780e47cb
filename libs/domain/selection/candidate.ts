import type { Condition } from '../summary/conditions.js';
import type { Labels, Taint } from '../kubernetes/objects.js';

/** What selectors and placement see of a cluster. */
export interface Candidate {
  name: string;
  labels: Labels;
  taints: readonly Taint[];
  ready: Condition['status'];
  /** When `ready` took its present value. */
  readyChangedAt: number;
  /** How long it may stay silent: its own setting, or else the hub's. */
  staleAfterMs: number;
  /** When the resource figures, which are the oldest figures, were observed. Absent if they never were. */
  observedAt?: number;
  stale: boolean;
  /** A property or a resource figure. Undefined if the cluster lacks it. */
  property(name: string): PropertyValue | undefined;
  /** Such as `apps/v1/Deployment`. Absent until the cluster has reported its APIs. */
  apiKinds?: Pick<ReadonlySet<string>, 'has'>;
}

export interface PropertyValue {
  text: string;
  /** What it is compared and sorted by. */
  rank: bigint;
}

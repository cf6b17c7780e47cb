/** Volcano's HyperNodes up to a tier. */
export type TierLevel = { tier: number } | { tierName: string };

/** What divides a cluster's nodes into domains. */
export type TopologyLevel = { label: string } | TierLevel;

/** In each copy, all the pods of these pod sets are in one domain. */
export interface TopologyGroup {
  /** Indexes into the workload's pod sets. */
  podSets: number[];
  within: TopologyLevel;
}

/** What divides a cluster's nodes into domains: a node label, or Volcano's HyperNodes up to a tier. */
export type TopologyLevel = { label: string } | { tier: number } | { tierName: string };

/** In each copy, all the pods of these pod sets are in one domain. */
export interface TopologyGroup {
  /** Indexes into the workload's pod sets. */
  podSets: number[];
  within: TopologyLevel;
}

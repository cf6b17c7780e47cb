import type { WorkloadFit } from '../fit/copies.js';
import type { Requirement, Toleration } from '../kubernetes/objects.js';
import type { Candidate } from '../selection/candidate.js';
import type { PropertyRequirement } from '../selection/property-selector.js';

export const DIVISIONS = ['Duplicated', 'StaticWeight', 'FreeRoom', 'Aggregated'] as const;
export type Division = (typeof DIVISIONS)[number];

export interface ClusterTerm {
  labels: Requirement[];
  properties: PropertyRequirement[];
}

export interface Preference extends ClusterTerm {
  weight: number;
  sorter?: { name: string; sortOrder: 'Ascending' | 'Descending' };
}

export interface ClusterSpread {
  topologyKey: string;
  maxSkew: number;
  whenUnsatisfiable: 'DoNotSchedule' | 'ScheduleAnyway';
}

/** A KubeFleet placement policy. PickN has `numberOfClusters`, PickFixed `clusterNames`, and PickAll neither. */
export interface Policy {
  numberOfClusters?: number;
  clusterNames?: ReadonlySet<string>;
  required: ClusterTerm[];
  preferred: Preference[];
  tolerations: Toleration[];
  spread: ClusterSpread[];
}

export interface PlacementQuery {
  policy: Policy;
  /** In milliseconds. The default depends on the cluster. */
  maxAge?: number;
  /** How long current replicas stay in a cluster that is not eligible. */
  tolerationSeconds: number;
  apiKinds?: string[];
  nodeGroup?: string;
  include?: readonly 'scaleUp'[];
  /** What is divided. Here and in `current`, a replica stands for a whole copy if the unit is that. */
  replicas?: number;
  unit?: 'replica' | 'copy';
  division: Division;
  /** For StaticWeight. Without them, all clusters weigh the same. */
  weights?: Record<string, number>;
  /** The replicas that each cluster has now. */
  current?: Record<string, number>;
  /** For a caller that deletes what is not selected: PickN takes the current clusters first, and each pick gets a share. */
  holdsOn?: boolean;
}

export type ClusterFit = WorkloadFit & {
  /** Why current replicas have no node there, however much room were made. */
  unmatched?: string[];
};

/** A cluster that has passed every filter. */
export interface Contender {
  cluster: Candidate;
  score: number;
  current: number;
  /** The most replicas that it may end up with, the current ones included. */
  room: number;
  /** The same without new nodes. */
  roomToday: number;
  /** Present if there is a workload. */
  fit?: ClusterFit;
  tolerated?: Tolerated;
}

/** Why a cluster is not eligible, and when its current replicas will move if that lasts. */
export interface Tolerated {
  reasons: string[];
  until: string;
}

export interface Rejected {
  name: string;
  reasons: string[];
}

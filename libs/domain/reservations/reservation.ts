// A reservation as it is stored. A process of stored format 2 reads these rows too, during an upgrade.
import type { LabelSelector, ResourceList } from '../kubernetes/objects.js';
import type { WorkloadTemplate } from '../workload/pod-template.js';
import type { TopologyGroup } from '../workload/topology.js';
import type { AssumedNodes } from './reserved-pods.js';

/** Pods that carry this label, with a reservation's id as its value, take up that reservation's room. */
export const RESERVATION_LABEL = 'fleetgauge/reservation';
/** Says which of a reservation's pod sets a pod is of. */
export const POD_SET_LABEL = 'fleetgauge/pod-set';

/** The first pod set's template, which is all that formats 1 and 2 have, with the rest of a gang beside it. */
export interface StoredWorkload extends WorkloadTemplate {
  otherTemplates?: WorkloadTemplate[];
  together?: TopologyGroup[];
}

/** Numbers of pods by their match: the indexes of the pod sets that they may be of, as in `0,2`. */
export type PodsByMatch = Record<string, number>;

/** What the cluster had of a selector's pods when the room was granted. */
export interface Baseline {
  pods: PodsByMatch;
  /** For each pod set, the pods that were on its assumed nodes. */
  onNodes: AssumedNodes[];
  /** By id, the `bound` of the reservations that the same pods might drain. Those with none are left out. */
  drained: Record<string, number[]>;
}

/** What was read from the cluster when the room was granted. */
export interface AtGrant {
  /** For each pod set, one pod's requests with the LimitRanges' defaults and the RuntimeClass's overhead. */
  requests: ResourceList[];
  /** For each pod set, the values that its assumed nodes have for the labels that keep it together with others. */
  domains?: Record<string, string[]>[];
  baseline?: Baseline;
  /** How many of its replicas, or copies, had room only on nodes that a pool would add. */
  onNewNodes?: number;
}

/** How far a reservation has been drained. */
export interface Progress {
  /** For each pod set, the pods for which room is no longer held. */
  bound: number[];
  /** For each pod set, the further pods that exist and wait for a node. */
  pending: number[];
  /** By id, the pods that this one selects and that drained an older reservation. It outlasts that reservation. */
  ceded?: Record<string, PodsByMatch>;
}

export interface StoredReservation {
  id: string;
  workload: StoredWorkload;
  nodeGroup: string | null;
  /** The pods of all its pod sets. */
  replicas: number;
  /** Null if it was asked for by `replicas`. */
  copies: number | null;
  /** Finds its pods, in place of the reservation's label. */
  selector: LabelSelector | null;
  /** The sum of `progress.bound`. */
  bound: number;
  /** Null for a reservation of formats 1 and 2 whose `bound` says it all. */
  progress: Progress | null;
  /** For each pod set. Null in format 1. */
  assumedNodes: AssumedNodes[] | null;
  /** Null in formats 1 and 2. */
  atGrant: AtGrant | null;
  team?: string | null;
}

export function progressOf({ progress, bound }: Pick<StoredReservation, 'progress' | 'bound'>): Progress {
  return progress ?? { bound: [bound], pending: [0] };
}

/** How many pods of each pod set were reserved. */
export function podCountsOf({
  workload,
  replicas,
  copies,
}: Pick<StoredReservation, 'workload' | 'replicas' | 'copies'>): number[] {
  return copies === null ? [replicas] : workload.podSets!.map(({ count }) => count * copies);
}

export function total(counts: readonly number[]): number {
  return counts.reduce((sum, count) => sum + count, 0);
}

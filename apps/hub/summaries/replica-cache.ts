import { getHeapStatistics } from 'node:v8';
import { LRUCache } from 'lru-cache';
import { ClusterReplica } from '#domain/replica/cluster-replica.js';

/** Measured on clusters of like and of unlike pods, and rounded up. */
const BYTES_PER_CLUSTER = 30_000;
const BYTES_PER_STORED_BYTE = 5;
/** A rough floor, for logs that format 1 began, whose stored size is not known. */
const BYTES_PER_OBJECT = 1000;

/** The replicas that a worker has used last, within half of its heap. One that was dropped is read again when needed. */
export class ReplicaCache {
  private readonly replicas = new LRUCache<number, ClusterReplica>({
    maxSize: Math.floor(getHeapStatistics().heap_size_limit / 2),
  });

  get(clusterId: number): ClusterReplica {
    return this.replicas.get(clusterId) ?? new ClusterReplica('worker');
  }

  drop(clusterId: number): void {
    this.replicas.delete(clusterId);
  }

  /** To be called whenever a replica has changed. */
  put(clusterId: number, replica: ClusterReplica): void {
    // The cache takes a new size only with a new entry.
    this.drop(clusterId);
    const objects = (replica.nodes?.size ?? 0) + (replica.state?.pods.size ?? 0);
    const size =
      BYTES_PER_CLUSTER + Math.max(BYTES_PER_STORED_BYTE * replica.storedBytes, BYTES_PER_OBJECT * objects);
    this.replicas.set(clusterId, replica, { size: Math.min(size, this.replicas.maxSize) });
  }
}

import { workloadSchema } from '#contracts/workload.js';
import type { ClusterContents } from '#domain/cluster/cluster-contents.js';
import { prepareWorkload } from '#domain/workload/workload.js';
import type { Node, Pod } from '#domain/kubernetes/objects.js';
import { NodeTable } from '#domain/cluster/node-table.js';

export const OBSERVED = '2026-01-01T00:00:00.000Z';

export function observed<T>(value: T, stale = false) {
  return { value, observationTime: OBSERVED, stale };
}

export function contentsOf(
  nodes: Node[],
  pods: Pod[] = [],
  rest: Partial<ClusterContents> = {},
): ClusterContents {
  const table = NodeTable.of(nodes, pods);
  return { nodes: observed(table.nodes), table: observed(table), errors: {}, ...rest };
}

/** A pod template labelled `app: web`. */
export function template(requests: object = {}, spec: object = {}, metadata: object = {}) {
  return {
    metadata: { labels: { app: 'web' }, ...metadata },
    spec: { containers: [{ name: 'app', resources: { requests } }], ...spec },
  };
}

export function prepared(manifest: unknown) {
  return prepareWorkload(workloadSchema.parse(manifest));
}

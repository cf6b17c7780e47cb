import type { ClusterContents } from '../cluster/cluster-contents.js';
import type { NodeScope } from '../fit/filters/filters.js';
import { type Fit, fit } from '../fit/fit.js';
import type { HeldRoom } from '../fit/held-room.js';
import type { Workload } from '../workload/workload.js';
import { InvalidInput } from '../invalid-input.js';
import type { HyperNode } from '../kubernetes/objects.js';
import { getOrCreate } from '../lookup.js';
import { boundOf } from './bound.js';
import { Hierarchy } from './hierarchy.js';

/** A workload, perhaps confined to a node group. */
export interface GroupRequest {
  workload: Workload;
  nodeGroup?: string;
}

export interface Hold extends GroupRequest {
  replicas: number;
}

/** A cluster's own HyperNodes and the hub's groups, which win where a name is in both. */
export function hierarchyOf(contents: ClusterContents, defined: readonly HyperNode[]): Hierarchy {
  return new Hierarchy([...(contents.hyperNodes?.value ?? []), ...defined]);
}

/** `fit`, for requests that name their node group. `defined` are the hub's groups. */
export function fitInGroup(
  contents: ClusterContents,
  defined: readonly HyperNode[],
  { workload, nodeGroup }: GroupRequest,
  holds: readonly Hold[] = [],
): Fit {
  const { table, hyperNodes, errors } = contents;
  if (!table) return fit(contents, workload);
  let hierarchy: Hierarchy | undefined;
  const bounds = new Map<string, NodeScope | InvalidInput | undefined>();
  const resolve = (name: string): NodeScope | InvalidInput | undefined =>
    getOrCreate(bounds, name, () => {
      hierarchy ??= hierarchyOf(contents, defined);
      const group = hierarchy.groups.get(name);
      try {
        return group && boundOf(hierarchy, group, table.value.nodes);
      } catch (error) {
        if (error instanceof InvalidInput) return error;
        throw error;
      }
    });
  // Room held in a group that has since gone is still held, anywhere in the cluster.
  const held = holds.map((hold): HeldRoom => {
    const within = hold.nodeGroup === undefined ? undefined : resolve(hold.nodeGroup);
    return { ...hold, within: within instanceof InvalidInput ? undefined : within };
  });
  if (nodeGroup === undefined) return fit(contents, workload, { held });

  const within = resolve(nodeGroup);
  const { notEvaluated } = workload;
  if (within instanceof InvalidInput) return { reasons: [within.message], notEvaluated };
  if (!within) {
    const error = errors.hyperNodes;
    if (error)
      return { reasons: [`its HyperNodes are not known: ${error.reason}: ${error.message}`], notEvaluated };
    const { stale, observationTime } = table;
    return {
      replicas: 0,
      reasons: [`the cluster has no node group ${nodeGroup}`],
      notEvaluated,
      stale,
      observationTime,
    };
  }
  const answer = fit(contents, workload, { within, held });
  if (!hyperNodes?.stale || defined.some(({ metadata }) => metadata.name === nodeGroup)) return answer;
  const note = `HyperNodes: changes since ${hyperNodes.observationTime}`;
  return { ...answer, stale: true, notEvaluated: [...answer.notEvaluated, note] };
}

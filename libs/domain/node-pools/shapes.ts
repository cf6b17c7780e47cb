// What a pool's next node would be like: a copy of one of its live nodes, or of its template.
import { labelOf, labelsOf, type NodeInfo, nodeInfoOf, READY } from '../cluster/node-info.js';
import type { NodeSet } from '../cluster/node-set.js';
import { matchesLabels } from '../kubernetes/label-selector.js';
import { HOSTNAME, INSTANCE_TYPE, ZONE } from '../kubernetes/node-labels.js';
import type { Labels, Node, Taint } from '../kubernetes/objects.js';
import { trimNode } from '../kubernetes/trim.js';
import { getOrCreate } from '../lookup.js';
import { type PoolNodes, survivors } from './node-pool.js';

/** No node's name has a bracket. */
export const NEW_NODE = '(new)';

const MAX_SHAPES = 64;
const DEFAULT_POD_SLOTS = '110';
const PLATFORM_LABELS = ['kubernetes.io/os', 'kubernetes.io/arch'];
/** Nodes that agree in these, and in their size and taints, have one shape. */
const SHAPE_LABELS = [ZONE, ...PLATFORM_LABELS, INSTANCE_TYPE, 'karpenter.sh/capacity-type'];
/** Storage drivers copy a node's name into such labels, to tie local volumes to it. */
const NAME_LABEL = /(node|host)[-_]?(name|id)?$/i;
const ON_ITS_WAY_OUT = ['ToBeDeletedByClusterAutoscaler', 'karpenter.sh/disrupted'];
/** Taints that tell of one node's state, and that a new node has only while it starts. */
const PASSING_TAINT =
  /^(node\.(cloudprovider\.)?kubernetes\.io\/|(startup|status|ignore)-taint\.cluster-autoscaler\.|DeletionCandidateOfClusterAutoscaler$|karpenter\.sh\/unregistered$)/;

export type NodeTemplate = Omit<Node, 'metadata'> & { metadata?: { labels?: Labels } };

/** One for each kind of node among the members that are Ready, uncordoned and staying. A lost node is the last choice. */
export function siblingShapes(
  members: readonly number[],
  pool: PoolNodes,
  startupTaints: readonly Taint[] = [],
): NodeInfo[] {
  const shapes = new Map<string, NodeInfo>();
  const sizes = new Map<object, string>();
  for (const slot of new Set([...survivors(members, pool), ...members])) {
    const node = pool.nodes.at(slot)!;
    if (node.flags !== READY || node.taints?.some(({ key }) => ON_ITS_WAY_OUT.includes(key))) continue;
    const size = getOrCreate(sizes, node.allocatable, () => roughSize(node));
    const taints = lastingTaints(node, startupTaints);
    const key = JSON.stringify([size, taints, SHAPE_LABELS.map((each) => labelOf(node, each))]);
    if (shapes.has(key)) continue;
    const shape = renamed(
      { ...node, taints: taints.length > 0 ? taints : undefined, copyOf: node.name },
      NEW_NODE,
    );
    if (!isLost(shape, pool) && shapes.set(key, shape).size === MAX_SHAPES) break;
  }
  return [...shapes.values()];
}

export function lastingTaints({ taints = [] }: NodeInfo, startupTaints: readonly Taint[] = []): Taint[] {
  return taints.filter(
    ({ key }) => !PASSING_TAINT.test(key) && !startupTaints.some((each) => each.key === key),
  );
}

/** Memory differs by a few pages between nodes of one type, so it counts in whole GiB. */
function roughSize({ allocatable }: NodeInfo): string {
  return Array.from(
    allocatable,
    ([name, amount]) => `${name} ${name === 'memory' ? amount >> 30n : amount}`,
  ).join();
}

/** A template needs no more than its allocatable CPU and memory. */
export function templateShape(template: NodeTemplate, poolLabels: Labels, nodes: NodeSet): NodeInfo {
  const { capacity, allocatable = capacity } = template.status ?? {};
  const platform = PLATFORM_LABELS.flatMap((key): [string, string][] => {
    const { distinct, values, codes } = nodes.label(key);
    return distinct === 1 ? [[key, values[codes.find((code) => code >= 0)!]!]] : [];
  });
  const labels = { ...Object.fromEntries(platform), ...template.metadata?.labels, ...poolLabels };
  const offered = { pods: DEFAULT_POD_SLOTS, ...capacity, ...allocatable };
  return nodeInfoOf(
    trimNode({
      metadata: { name: NEW_NODE, labels: { ...labels, [HOSTNAME]: NEW_NODE } },
      spec: { taints: template.spec?.taints },
      status: {
        capacity: { ...offered, ...capacity },
        allocatable: offered,
        conditions: [{ type: 'Ready', status: 'True' }],
      },
    }),
  );
}

/** The shape with these labels and taints too. */
export function withMarks(shape: NodeInfo, labels: Labels, taints: readonly Taint[] = []): NodeInfo {
  const all = { ...labelsOf(shape), ...labels };
  const kept = (shape.taints ?? []).filter(
    (old) => !taints.some(({ key, effect }) => key === old.key && effect === old.effect),
  );
  const merged = [...kept, ...taints];
  return {
    ...shape,
    labelKeys: Object.keys(all),
    labelValues: Object.values(all),
    taints: merged.length > 0 ? merged : undefined,
  };
}

export function isLost(shape: NodeInfo, { lost }: PoolNodes): boolean {
  return lost !== undefined && matchesLabels(lost, labelsOf(shape));
}

/** Labels that hold the node's own name follow it. */
export function renamed(node: NodeInfo, name: string): NodeInfo {
  const names = [node.name, labelOf(node, HOSTNAME)];
  const labelValues = node.labelValues.map((value, at) =>
    names.includes(value) && NAME_LABEL.test(node.labelKeys[at]!) ? name : value,
  );
  return { ...node, name, labelValues };
}

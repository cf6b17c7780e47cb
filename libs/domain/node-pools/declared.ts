// The pools that an admin declares with a cluster's registration.
import { labelOf, labelsOf } from '../cluster/node-info.js';
import { NodeSet } from '../cluster/node-set.js';
import { plural } from '../fit/reasons.js';
import { InvalidInput, quoted } from '../invalid-input.js';
import { matchesLabels, requirementsOf } from '../kubernetes/label-selector.js';
import type { Labels, Requirement } from '../kubernetes/objects.js';
import { type NodePool, nodesAllowed, type PoolNodes, survivors } from './node-pool.js';
import { isLost, type NodeTemplate, siblingShapes, templateShape } from './shapes.js';

/** This is stored data. */
export interface DeclaredPool {
  name: string;
  nodeSelector: Labels;
  maxNodes: number;
  template?: NodeTemplate;
}

export function declaredPools(declared: readonly DeclaredPool[], among: PoolNodes): NodePool[] {
  const { nodes } = among;
  const overlaps = overlapsAmong(declared, nodes);
  return declared.map((pool): NodePool => {
    const { name, maxNodes, template } = pool;
    const members = membersOf(pool, nodes);
    const size = survivors(members, among).length;
    const siblings = siblingShapes(members, among);
    const declaredShape = template && shapeOf(pool, nodes);
    const fromTemplate = siblings.length === 0 && declaredShape;
    // A template that does not say where its nodes are may well be for the very place that is lost.
    const unsaid = fromTemplate && among.lost?.find(({ key }) => labelOf(fromTemplate, key) === undefined);
    const isUsable = fromTemplate && !isLost(fromTemplate, among) && !(unsaid && size < members.length);
    return {
      name,
      source: 'declared',
      members,
      size,
      onTheirWay: 0,
      maxNodes,
      allowances: [nodesAllowed(maxNodes - size)],
      shapes: isUsable ? [fromTemplate] : siblings,
      template: declaredShape,
      labels: pool.nodeSelector,
      paused: overlaps.get(name) ?? (size > maxNodes ? aboveMax(size, maxNodes) : undefined),
      notes: unsaid
        ? [`its template has no label ${unsaid.key}, and its new nodes are taken not to be lost`]
        : [],
    };
  });
}

/** Refuses pools that contradict each other or the cluster's nodes. Nodes that come later may still do so. */
export function checkDeclaredPools(declared: readonly DeclaredPool[], nodes = new NodeSet()): void {
  const overlaps = overlapsAmong(declared, nodes);
  declared.forEach((pool, index) => {
    const { name, maxNodes } = pool;
    const refuse = (field: string, why: string): never => {
      throw new InvalidInput(`node pool ${quoted(name)}: ${why}`, `nodePools[${index}].${field}`);
    };
    if (declared.findIndex((other) => other.name === name) < index) refuse('name', 'it is given twice');
    if (overlaps.has(name)) refuse('nodeSelector', overlaps.get(name)!);
    const { length } = membersOf(pool, nodes);
    if (length > maxNodes) refuse('maxNodes', aboveMax(length, maxNodes));
  });
}

const selectorOf = ({ nodeSelector }: DeclaredPool): Requirement[] =>
  requirementsOf({ matchLabels: nodeSelector });

const aboveMax = (size: number, maxNodes: number): string =>
  `it has ${plural(size, 'node')}, which is more than its maxNodes of ${maxNodes}`;

function shapeOf({ template = {}, nodeSelector }: DeclaredPool, nodes: NodeSet): NodePool['shapes'][number] {
  return templateShape(template, nodeSelector, nodes);
}

function membersOf(pool: DeclaredPool, nodes: NodeSet): number[] {
  const isMember = nodes.matching(selectorOf(pool));
  return [...nodes.order.filter((slot) => isMember[slot])];
}

/** By name, why a pool cannot be told from another: they share a node, or would share a new one. */
function overlapsAmong(declared: readonly DeclaredPool[], nodes: NodeSet): Map<string, string> {
  const overlaps = new Map<string, string>();
  const note = (a: DeclaredPool, b: DeclaredPool, on: string): void => {
    overlaps.set(a.name, `its selector overlaps that of node pool ${quoted(b.name)}, on ${on}`);
    overlaps.set(b.name, `its selector overlaps that of node pool ${quoted(a.name)}, on ${on}`);
  };
  const owners = new Map<number, DeclaredPool>();
  const selectors = declared.map(selectorOf);
  for (const pool of declared) {
    const labels = labelsOf(shapeOf(pool, nodes));
    const other = declared.find((each, at) => each !== pool && matchesLabels(selectors[at]!, labels));
    if (other) note(pool, other, `every new node of ${quoted(pool.name)}`);
    const members = membersOf(pool, nodes);
    const shared = members.find((slot) => owners.has(slot));
    if (shared !== undefined) note(pool, owners.get(shared)!, `node ${nodes.names[shared]}`);
    for (const slot of members) owners.set(slot, pool);
  }
  return overlaps;
}

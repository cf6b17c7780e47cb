// A pool that may have room for some pods, and cannot be counted, is named. It is never taken for 0 or for endless.
import { labelOf, READY } from '../cluster/node-info.js';
import type { NodeSet } from '../cluster/node-set.js';
import type { PodSetRequest } from '../fit/filters/filter.js';
import { satisfies } from '../kubernetes/label-selector.js';
import { HOSTNAME, ZONE } from '../kubernetes/node-labels.js';
import type { NodeSelectorTerm, Requirement } from '../kubernetes/objects.js';
import { doesNotTolerate } from '../kubernetes/taints.js';
import { own } from '../lookup.js';
import { isExtended } from '../workload/resource-faults.js';
import { mayLaunchLike, type NodePool, nodesWithin } from './node-pool.js';

/** Labels that the kubelet or the cloud gives every node, whether or not its template has them. */
const GIVEN_LABEL = /^((topology|node)\.kubernetes\.io\/|kubernetes\.io\/(os|arch)$)/;

type Requests = readonly PodSetRequest[];

/** False if the labels, requirements or taints that all its new nodes have keep every one of the pod sets off. */
export function maySuit(pool: NodePool, requests: Requests): boolean {
  const mayMatch = ({ matchExpressions = [] }: NodeSelectorTerm): boolean =>
    matchExpressions.every((each) => mayMeet(pool, each));
  const taints = pool.taints ?? (pool.shapes.length === 1 ? pool.shapes[0]!.taints : undefined);
  return requests.some(
    ({ podSet: { nodeTerms, tolerations } }) =>
      (nodeTerms?.some(mayMatch) ?? true) && !taints?.some((taint) => doesNotTolerate(taint, tolerations)),
  );
}

function mayMeet({ labels, requirements = [] }: NodePool, wanted: Requirement): boolean {
  const given = own(labels, wanted.key);
  if (given !== undefined) return satisfies(wanted, given);
  const all = [wanted, ...requirements.filter(({ key }) => key === wanted.key)];
  const listed = all.find(({ operator }) => operator === 'In')?.values;
  return listed?.some((value) => all.every((each) => satisfies(each, value))) ?? true;
}

/** Why none of the pool's nodes can be counted for these pods. `suits` is whether one of its shapes takes any. */
export function whyUncounted(
  pool: NodePool,
  requests: Requests,
  suits: boolean,
  nodes: NodeSet,
): string | undefined {
  if (pool.shapes.length === 0)
    return 'the shape of its nodes is not known: declare the pool with a template';
  const keys = labelKeysOf(requests);
  const varying = keys.find((key) => variesIn(pool, key, nodes));
  if (varying) return `its nodes differ in the label ${varying}, and a new one's is not known`;
  if (suits)
    return requests.some(({ devices }) => devices)
      ? 'the DRA devices of a new node are not known'
      : undefined;
  if (pool.choosesShape)
    return 'none of the node types that it runs now suits the pods, and others are not known';

  const [shape] = pool.shapes;
  if (shape!.copyOf !== undefined) {
    const unlisted = requests
      .flatMap(({ resources }) => [...resources.requests.keys()])
      .find(
        (name) => isExtended(name) && pool.template?.allocatable.get(name) && !shape!.allocatable.get(name),
      );
    return unlisted && `its nodes do not list ${unlisted} yet, as its template does`;
  }
  const resource = ['memory', 'ephemeral-storage'].find(
    (name) => !shape!.allocatable.has(name) && requests.some(({ resources }) => resources.requests.has(name)),
  );
  if (resource) return `its template does not say how much ${resource} a node has`;
  const wanted = requests.some(({ volumes }) => volumes) ? [...keys, ZONE] : keys;
  const label = wanted.find((key) => GIVEN_LABEL.test(key) && labelOf(shape!, key) === undefined);
  return label && `its template has no label ${label}`;
}

/** Why the pool may add more than nodes of these shapes come to. */
export function whyMoreMayCome(pool: NodePool, shapes: NodePool['shapes']): string | undefined {
  const mostWithin = (allowance: NodePool['allowances'][number]): number =>
    Math.max(...shapes.map((shape) => nodesWithin(allowance, shape)));
  const most = pool.allowances.map(mostWithin);
  if (most.includes(Infinity)) return 'it has no known limit: declare the pool with maxNodes';
  if (!pool.choosesShape) return undefined;
  if (most[0]! < pool.onTheirWay) return 'nodes of another type than it runs now are on their way';
  return most.every((nodes) => nodes === 0)
    ? 'its limits leave room only for a smaller type than it runs now'
    : undefined;
}

function labelKeysOf(requests: Requests): string[] {
  const keys = requests.flatMap(({ podSet: { nodeTerms = [], spread, affinity, antiAffinity } }) => [
    ...nodeTerms.flatMap(({ matchExpressions = [] }) => matchExpressions.map(({ key }) => key)),
    ...[...spread, ...affinity, ...antiAffinity].map(({ topologyKey }) => topologyKey),
  ]);
  return [...new Set(keys)].filter((key) => key !== HOSTNAME);
}

/** Whether a live node has a value of the label that none of the shapes has. */
function variesIn({ members, shapes, labels, requirements }: NodePool, key: string, nodes: NodeSet): boolean {
  if (own(labels, key) !== undefined || shapes[0]!.copyOf === undefined) return false;
  const { values, codes } = nodes.label(key);
  const known = new Set(shapes.map((shape) => labelOf(shape, key)));
  return members.some(
    (slot) =>
      nodes.flags[slot] === READY &&
      !known.has(values[codes[slot]!]) &&
      mayLaunchLike(nodes.at(slot)!, requirements),
  );
}

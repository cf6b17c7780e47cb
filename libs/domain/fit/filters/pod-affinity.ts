import type { PodAffinityTerm } from '../../kubernetes/objects.js';
import { requirementsOf } from '../../kubernetes/label-selector.js';
import type { Residents } from '../../cluster/node-columns.js';
import type { NodeMask, NodeSet } from '../../cluster/node-set.js';
import { getOrCreate } from '../../lookup.js';
import { PER_POD_LABELS } from '../../kubernetes/trim.js';
import type { DomainLimit } from '../counting/domain-limits.js';
import type { Occupancy } from '../occupancy.js';
import { termSelector, unknownLabels } from '../../workload/pod-terms.js';
import type { Room } from '../room.js';
import type { Workload } from '../../workload/workload.js';

const AFFINITY = "didn't match pod affinity rules";

/** The nodes that share a value of the label with any of the given ones. */
function neighbours(
  nodes: NodeSet,
  topologyKey: string,
  around: readonly Pick<Residents, 'nodes'>[],
): NodeMask {
  const { values, codes } = nodes.label(topologyKey);
  const occupied = new Uint8Array(values.length + 1);
  for (const group of around) for (const node of group.nodes) occupied[codes[node]! + 1] = 1;
  occupied[0] = 0;
  const mask = new Uint8Array(nodes.size);
  for (let node = 0; node < mask.length; node++) mask[node] = occupied[codes[node]! + 1]!;
  return mask;
}

/**
 * Keeps the nodes near pods that match every term. Where there is no such pod, and the replicas match their own
 * terms, the first may go anywhere: then this returns true, and `followFirstReplica` is still to be applied.
 */
export function filterPodAffinity(room: Room, occupancy: Occupancy, workload: Workload): boolean {
  const { affinity, namespace } = workload;
  if (affinity.length === 0) return false;
  const { nodes } = occupancy;
  const selectors = affinity.map((term) => termSelector(term, namespace, false));
  const wanted = occupancy.residents().filter((pod) => selectors.every((selects) => selects(pod)));
  const masks = affinity.map(({ topologyKey }) => neighbours(nodes, topologyKey, wanted));

  const isFirst = !masks.some((mask) => mask.includes(1)) && selectors.every((selects) => selects(workload));
  if (isFirst) {
    room.keepOnly(
      nodes.matching(affinity.map(({ topologyKey: key }) => ({ key, operator: 'Exists' }))),
      AFFINITY,
    );
  } else for (const mask of masks) room.keepOnly(mask, AFFINITY);
  return isFirst;
}

export function followFirstReplica(room: Room, nodes: NodeSet, { affinity }: Workload, first: number): void {
  for (const { topologyKey } of affinity) {
    room.keepOnly(neighbours(nodes, topologyKey, [{ nodes: [first] }]), AFFINITY);
  }
}

/** Closes the nodes near pods that the workload avoids. Returns the limits of replicas that avoid each other. */
export function filterAntiAffinity(room: Room, occupancy: Occupancy, workload: Workload): DomainLimit[] {
  const limits = new Map<string, DomainLimit>();
  for (const term of workload.antiAffinity) {
    const { topologyKey } = term;
    const reason = `didn't match pod anti-affinity rules on ${topologyKey}`;
    const selects = termSelector(term, workload.namespace, true);
    room.exclude(neighbours(occupancy.nodes, topologyKey, occupancy.residents().filter(selects)), reason);
    if (!selects(workload)) continue;
    const { values, codes } = occupancy.nodes.label(topologyKey);
    limits.set(topologyKey, {
      reason,
      codes,
      counts: new Float64Array(values.length),
      counted: [],
      maxSkew: 1,
    });
  }
  return [...limits.values()];
}

/** Closes the nodes near running pods that avoid the workload. */
export function filterExistingAntiAffinity(
  room: Room,
  occupancy: Occupancy,
  workload: Workload,
  notEvaluated: Set<string>,
): void {
  const byKey = new Map<string, Residents[]>();
  for (const residents of occupancy.exclusiveResidents()) {
    for (const term of residents.antiAffinity) {
      const selects = termSelector(term, residents.namespace, true)(workload);
      if (selects) getOrCreate(byKey, term.topologyKey, () => []).push(residents);
      const unknown = unknownLabels(term);
      if (unknown.length === 0 || !(selects || maySelect(term, residents.namespace, workload))) continue;
      for (const label of unknown) notEvaluated.add(`a running pod's anti-affinity depends on ${label}`);
    }
  }
  for (const [topologyKey, residents] of byKey) {
    room.exclude(
      neighbours(occupancy.nodes, topologyKey, residents),
      "didn't satisfy existing pods' anti-affinity rules",
    );
  }
}

/** Whether the term selects the workload once its requirements on per-pod labels are set aside. */
function maySelect(term: PodAffinityTerm, home: string, workload: Workload): boolean {
  const matchExpressions = requirementsOf(term.labelSelector ?? {}).filter(
    ({ key }) => !PER_POD_LABELS.has(key),
  );
  return termSelector({ ...term, labelSelector: { matchExpressions } }, home, true)(workload);
}

import type { ClusterContents } from '../cluster/cluster-contents.js';
import { ClusterObjects } from '../fit/admission/cluster-objects.js';
import { nodesForCopies } from '../fit/copies.js';
import type { FitOptions } from '../fit/fit-options.js';
import type { HeldNodes } from '../fit/gangs/hold-gang.js';
import { prepare } from '../fit/prepare.js';
import { waitingPods } from '../pending/waiting-pods.js';
import { domainsOf } from '../reservations/at-grant.js';
import type { Workload } from '../workload/workload.js';
import { poolsOf } from './cluster-pools.js';
import { grow } from './grown-cluster.js';
import { PoolSamples } from './offers.js';
import { unplacedIn } from './promised-nodes.js';
import { NEW_NODE } from './shapes.js';

/** An answer about the cluster may have to find nodes for every pod set that waits, and cannot pause meanwhile. */
const MAX_NODE_VISITS = 200_000;

/**
 * Chooses nodes for copies that have room only with scale-up. The nodes that exist are held by name, and the others by
 * the pools' limits and the pods' topology domains. A string says why they cannot be held.
 */
export function holdWithScaleUp(
  contents: ClusterContents,
  workload: Workload,
  copies: number,
  options: FitOptions,
): HeldNodes | string {
  const real = contents.state!.value;
  const prepared = prepare(
    contents,
    workload.podSets.filter(({ count }) => count > 0),
    options,
  );
  if ('reasons' in prepared) return prepared.reasons.join('; ');
  const samples = new PoolSamples(poolsOf(contents), real, prepared.scratch);
  const { offers } = samples.offersFor(prepared.podSets.map(({ admitted }) => admitted));
  const waiting = waitingPods(real, options.reserved, new ClusterObjects(contents));
  const question = { contents, workload, options, prepared, waiting };
  const byPods = workload.podSets.length === 1 && !workload.together?.length;
  const grown = grow(
    question,
    { samples, offers, notes: [] },
    byPods ? copies * workload.podSets[0]!.count : copies,
  );
  const waitingSets = prepared.assumptions.filter((each) => unplacedIn(prepared.state, each) > 0).length;
  if (waitingSets * grown.state.nodes.size > MAX_NODE_VISITS)
    return `${waitingSets} reserved pod sets wait for new nodes already, which is the most for a cluster of this size`;

  const { nodes } = nodesForCopies(contents, workload, copies, { ...options, state: grown.state });
  const domains = workload.together && domainsOf(grown.state.nodes, workload, nodes);
  for (const [key, values] of domains?.flatMap(Object.entries<string[]>) ?? []) {
    if (values.some((value) => value.startsWith(NEW_NODE)))
      return `a node that does not exist yet has no ${key} to hold a copy within`;
    if (values.length > 1)
      return `copies on new nodes can be held within one ${key} only: reserve each by itself`;
  }
  return { nodes: nodes.map((some) => some.filter(([name]) => !name.startsWith(NEW_NODE))), domains };
}

import { createHash } from 'node:crypto';
import type { Snapshot } from '#contracts/snapshot.js';
import { CAPABILITIES } from '#domain/snapshot/capabilities.js';
import { groupPods } from '#domain/snapshot/identical-pods.js';
import type { Blueprint } from './blueprints.js';
import { sampleAutoscalers } from './sample-autoscalers.js';
import { sampleHyperNodes, sampleNodes } from './sample-nodes.js';
import { SamplePool } from './sample-pool.js';

const POD_LIST_ERROR = {
  reason: 'Timeout',
  message: 'sample failure: the API server did not finish listing pods',
};

/** An endless series of snapshots, the same on every run. */
export function* sampleSnapshots(blueprint: Blueprint): Generator<Snapshot, never> {
  const random = seededRandom(blueprint.name);
  const nodesByPool = blueprint.pools.map((pool) => sampleNodes(blueprint, pool));
  const pools = blueprint.pools.map((pool, index) => new SamplePool(pool, nodesByPool[index]!, random));
  const nodes = nodesByPool.flat();
  const hyperNodes = sampleHyperNodes(nodes);
  for (let step = 0; ; step++) {
    for (const pool of pools) pool.advance(step);
    // The first snapshots succeed, so that a later failure has figures to mark as stale.
    const failing = blueprint.flaky && step % 40 >= 2 && step % 40 < 20;
    yield {
      kubernetesVersion: blueprint.version,
      nodes: { items: nodes },
      pods: failing ? { error: POD_LIST_ERROR } : { items: groupPods(pools.flatMap((pool) => pool.pods())) },
      hyperNodes: { items: hyperNodes },
      capabilities: [...CAPABILITIES],
      ...sampleAutoscalers(blueprint),
      resourceQuotas: { items: [] },
      limitRanges: { items: [] },
      priorityClasses: { items: [{ metadata: { name: 'preemptible' }, value: -10 }] },
    };
  }
}

/** A linear congruential generator, since Math.random takes no seed. */
function seededRandom(seed: string): () => number {
  let state = createHash('sha256').update(seed).digest().readUInt32BE();
  return () => (state = (Math.imul(state, 1_664_525) + 1_013_904_223) >>> 0) / 2 ** 32;
}

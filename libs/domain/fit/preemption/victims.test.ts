import { expect, it } from 'vitest';
import { Dice } from '../../../../test/builders/dice.js';
import { node } from '../../../../test/builders/objects.js';
import { observed, prepared, template } from '../../../../test/builders/workloads.js';
import { ClusterState } from '../../cluster/cluster-state.js';
import { nodeInfoOf } from '../../cluster/node-info.js';
import { type PodInfo, podReader } from '../../cluster/pod-info.js';
import { Scratch } from '../feasible-nodes.js';
import { fit } from '../fit.js';
import { SchedulerRun } from './scheduler-run.js';

const NODES = ['a', 'b', 'c'].map((name) =>
  nodeInfoOf(node(name, { cpu: '16', memory: '32Gi', pods: '24' })),
);
const read = podReader('per-container', ['podPriority']);

const requestsOf = (dice: Dice) => ({
  cpu: `${dice.pick(0, 1, 1, 1, 1) * dice.between(1, 30) * 100}m`,
  memory: `${dice.between(0, 5)}Gi`,
});

function stateWith(pods: [PodInfo, number, number][]) {
  const state = new ClusterState();
  for (const each of NODES) state.addNode(each);
  for (const [pod, slot, count] of pods) state.assume(pod, slot, count);
  return state;
}

it('finds in one pass the victims of a replica-by-replica run, while the cluster changes', () => {
  const dice = new Dice(1);
  const pods: [PodInfo, number, number][] = [];
  const state = stateWith([]);
  let withVictims = 0;
  for (let round = 0; round < 600; round++) {
    for (let change = 0; change < 4; change++) {
      const spec = {
        priority: dice.between(-3, 9),
        containers: [{ resources: { requests: requestsOf(dice) } }],
      };
      pods.push([
        read({ metadata: { namespace: dice.pick('x', 'y') }, spec }),
        dice.between(-1, 2),
        dice.pick(1, 1, 3),
      ]);
      state.assume(...pods.at(-1)!);
      if (pods.length > 28) state.removePod(...pods.splice(dice.between(0, 28), 1)[0]!);
    }
    const priority = dice.between(0, 12);
    const podSet = prepared(template(requestsOf(dice), { priority }));
    const found = fit({ state: observed(state), errors: {} }, podSet, { include: ['preemption'] });

    const fresh = stateWith(pods.toReversed());
    const run = new SchedulerRun(
      fresh,
      { podSet, resources: podSet.resources, priority },
      new Scratch(),
      priority,
    );
    expect(found.withPreemption, `round ${round}`).toEqual({ replicas: run.total, victims: run.victims() });
    if (run.victims().length > 0) withVictims++;
  }
  expect(withVictims).toBeGreaterThan(400);
});

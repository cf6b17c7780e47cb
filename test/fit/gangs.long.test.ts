// Copies and assignments against a real kube-scheduler. docs/gangs.md has the method.
import { setTimeout as sleep } from 'node:timers/promises';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { nodesForCopies } from '#domain/fit/copies.js';
import { nameIs, requiring } from '#domain/workload/merged-affinity.js';
import { Dice } from '../builders/dice.js';
import { workloadIn } from '../builders/dumps.js';
import { nodesOf, RACK, randomGang, templatesOf } from '../builders/small-gangs.js';
import { contentsOf } from '../builders/workloads.js';
import { lacks } from '../support/programs.js';
import { fitSeeds, type SchedulerRig, startSchedulerRig, Tally } from './scheduler-rig.js';

const GANGS_PER_SEED = 20;
const PODS = '/api/v1/namespaces/default/pods';
/** A pod that waits for another's is tried again after a backoff of a second or two. */
const PATIENCE_MS = 30_000;

type PodSets = ReturnType<typeof templatesOf>;

interface LivePod {
  spec: { nodeName?: string };
  status: { conditions?: object[] };
}

describe.skipIf(lacks('the gang test', 'etcd', 'kube-apiserver', 'kube-scheduler'))('a gang', () => {
  let rig: SchedulerRig;
  const tallies = { copies: new Tally(), assignments: new Tally() };

  beforeAll(async () => {
    rig = await startSchedulerRig();
  });

  afterAll(async () => {
    await rig?.close();
    for (const [theme, tally] of Object.entries(tallies)) tally.print(theme);
  });

  function podsOf({ template: { metadata, spec } }: PodSets[number], count: number, nodeAffinity?: object) {
    const containers = spec.containers.map((each) => ({ ...each, image: 'example.com/app:1' }));
    const affinity = { ...(spec as { affinity?: object }).affinity, nodeAffinity };
    const pod = { metadata: { generateName: 'pod-', ...metadata }, spec: { ...spec, containers, affinity } };
    return Array<object>(count).fill(pod);
  }

  /** Creates the pods in a random order and removes them again. Gives their nodes, with undefined for the unbound. */
  async function bind(dice: Dice, pods: object[], isPatient = true) {
    const { request } = rig.plane;
    const shuffled = pods.map((pod) => ({ pod, turn: dice.between(0, 1e6) })).sort((a, b) => a.turn - b.turn);
    for (const { pod } of shuffled) await request('POST', PODS, pod);
    const isSettled = ({ spec, status }: LivePod) => spec.nodeName ?? (!isPatient && status.conditions);
    const deadline = Date.now() + PATIENCE_MS;
    let items: LivePod[];
    do {
      await sleep(10);
      ({ items } = await request<{ items: LivePod[] }>('GET', PODS));
    } while (!items.every(isSettled) && Date.now() < deadline);
    await request('DELETE', `${PODS}?fieldSelector=spec.nodeName%3D&gracePeriodSeconds=0`);
    await request('DELETE', `${PODS}?gracePeriodSeconds=0`);
    return items.map(({ spec }) => spec.nodeName);
  }

  it.each(fitSeeds(1))('binds as the answer says, on seed %i', async (seed) => {
    const dice = new Dice(seed);
    const nodes = nodesOf(randomGang(dice, { fewestNodes: 4, mostNodes: 6 }));
    await rig.plane.request('DELETE', '/api/v1/nodes');
    for (const node of nodes) await rig.plane.request('POST', '/api/v1/nodes', node);
    const fitOf = await rig.observe();
    const rackOf = new Map(nodes.map(({ metadata }) => [metadata.name, metadata.labels![RACK]]));

    for (let turn = 0; turn < GANGS_PER_SEED; turn++) {
      const gang = randomGang(dice, { rules: dice.pick(0, 0, 40) });
      const [podSets, topologyKey] = [templatesOf(gang), dice.maybe(25, () => RACK)];
      const answer = await fitOf({ workload: { podSets }, topologyKey, include: ['assignment'] });
      const { copies = NaN, assignment, notEvaluated } = answer;
      const story = JSON.stringify({ nodes, podSets, topologyKey, answer });
      const podsIn = (many: number) => podSets.flatMap((each) => podsOf(each, many * each.count));

      if (assignment) {
        const bound = await bind(
          dice,
          podSets.flatMap((each, index) => podsOf(each, each.count, assignment[index]!.nodeAffinity)),
        );
        expect.soft(bound, story).not.toContain(undefined);
        if (topologyKey) expect.soft(new Set(bound.map((name) => rackOf.get(name!))).size, story).toBe(1);
        tallies.assignments.add(1, Number(bound.every(Boolean)), false);
      } else if (copies > 0) tallies.assignments.add(0, 1, true);

      // Pinning a pod to its node would change what a spread counts, so only an assignment is tried under such rules.
      if (gang.podSets.some(({ rule }) => rule) && answer.orderDependent) continue;
      const packing = nodesForCopies(
        contentsOf(nodes),
        workloadIn({ podSets }, { topologyKey }),
        copies,
        {},
      ).nodes;
      const pinned = podSets.flatMap((each, index) =>
        packing[index]!.flatMap(([name, count]) =>
          podsOf(each, count, requiring([{ matchFields: [nameIs(name)] }])),
        ),
      );
      const bound = await bind(dice, answer.orderDependent ? pinned : podsIn(copies));
      expect.soft(bound.filter(Boolean).length, story).toBe(podsIn(copies).length);
      const oneMore = !topologyKey && (await bind(dice, podsIn(copies + 1), false)).every(Boolean);
      const isFlagged = notEvaluated.some((note) => note.includes('may hold more'));
      expect.soft(oneMore && !isFlagged, story).toBe(false);
      tallies.copies.add(copies, bound.every(Boolean) ? copies + Number(oneMore) : copies - 1, isFlagged);
    }
  });
});

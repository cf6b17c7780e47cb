import type { ClusterContents } from '../cluster/cluster-contents.js';
import { ClusterState } from '../cluster/cluster-state.js';
import { NO_NODE } from '../cluster/pod-counts.js';
import type { PodInfo } from '../cluster/pod-info.js';
import type { Steps } from '../steps.js';

const IN_A_STEP = 1000;

/** A cluster's nodes and pods as they were at one moment, for work that has to pause while the cluster changes. */
export interface FrozenCluster {
  contents: ClusterContents;
  state: ClusterState;
  /** By slot. */
  podsOn: { pod: PodInfo; count: number }[][];
}

/** The first step reads the cluster, and the rest build the copy. Its nodes keep their slots. */
export function* freeze(contents: ClusterContents): Steps<FrozenCluster> {
  const live = contents.state!.value;
  const nodes = live.nodes.copy();
  const pods = live.pods.all().map(({ pod, counts }) => ({ pod, counts: counts.copy() }));
  const claims = nodes.names.map((_name, slot) => live.pods.claims.on(slot));
  const state = new ClusterState();
  state.capabilities = live.capabilities;
  state.pods.claims.areReported = live.pods.claims.areReported;
  state.pods.index();
  yield;

  for (const [slot, name] of nodes.names.entries()) {
    state.slotFor(name);
    const node = nodes.at(slot);
    if (node) state.addNode(node);
    for (const use of claims[slot]!) state.pods.claims.set(use.pod, slot, use.claims);
    if (slot % IN_A_STEP === 0) yield;
  }
  const podsOn: FrozenCluster['podsOn'] = nodes.names.map(() => []);
  let copied = 0;
  for (const { pod, counts } of pods) {
    const [slots, numbers]: [number[], number[]] = [[], []];
    for (const [slot, count] of counts) {
      slots.push(slot);
      numbers.push(count);
      if (slot !== NO_NODE) podsOn[slot]!.push({ pod, count });
    }
    state.assumeNew(pod, slots, numbers);
    if ((copied += slots.length) < IN_A_STEP) continue;
    copied = 0;
    yield;
  }
  return { contents: { ...contents, state: { ...contents.state!, value: state } }, state, podsOn };
}

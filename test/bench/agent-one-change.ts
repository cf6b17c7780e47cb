import { PodStore } from '#agent/pod-store.js';
import { snapshotBody } from '#agent/snapshot-body.js';
import type { StoredPod } from '#kube/core-messages.js';
import { benchPod, POD_KINDS } from './agent-objects.js';
import { count, ms, type Row } from './measuring.js';

const CHANGES = 2000;
const STRIDE = 7919;

/** The CPU from a watch event's pod to the gzipped snapshot. Each change replaces one pod's node and its request. */
async function cpuPerChange(pods: number) {
  const store = new PodStore();
  const put = (index: number, version: number) => {
    const identity = {
      name: `pod-${index}`,
      namespace: `team-${index % 100}`,
      workload: `job-${index}`,
      nodeName: `node-${(index + version) % (pods / 30)}`,
      memory: String(1e9 + 2 * index + version),
    };
    store.put(benchPod(identity, index % POD_KINDS) as StoredPod);
  };
  for (let index = 0; index < pods; index++) put(index, 0);
  store.report().acknowledge!();

  const before = process.cpuUsage();
  for (let step = 0; step < CHANGES; step++) {
    put((step * STRIDE) % pods, 1);
    const { section, acknowledge } = store.report();
    await snapshotBody({ healthy: true }, [['pods', section]]);
    acknowledge!();
  }
  const { user, system } = process.cpuUsage(before);
  return (user + system) / 1000 / CHANGES;
}

export async function benchOneChange(): Promise<Row[]> {
  await cpuPerChange(15_000);
  const [small, large] = [await cpuPerChange(15_000), await cpuPerChange(150_000)];
  return [
    {
      work: `Agent, CPU for one changed pod among ${count(150_000)} unlike ones`,
      figure: `${ms(large)} (${(large / small).toFixed(2)} of the baseline)`,
      baseline: `among ${count(15_000)}: ${ms(small)}`,
      target: 'at most twice the baseline',
    },
  ];
}

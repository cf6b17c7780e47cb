import { setTimeout as sleep } from 'node:timers/promises';
import fc from 'fast-check';
import { Dice } from '../builders/dice.js';
import { sizedCluster } from '../builders/objects.js';
import { until } from '../support/service.js';
import { everyFault } from './faults.js';
import { Members } from './members.js';
import { Model } from './model.js';
import { Observers, ROOM } from './observers.js';
import { type Safeguard, startRig } from './rig.js';

export interface FaultRun {
  seed: number;
  agents: number;
  /** Each round injects every fault once, in a seeded order. Rounds after the first inject two at a time. */
  rounds: number;
  without?: Safeguard;
  recoveryMs?: number;
  report?: (line: string) => void;
}

export async function runFaults({ seed, agents, rounds, without, recoveryMs = 60_000, report }: FaultRun) {
  const rig = await startRig(without);
  const model = new Model();
  const members = new Members(
    seed,
    agents,
    rig.apis.map(({ url }) => url),
    model,
  );
  const observers = new Observers(rig, model, new Dice(seed));
  try {
    const { admin } = rig.apis[0]!;
    for (const name of members.names) await admin.putCluster(name);
    await admin.putCluster(ROOM.cluster, { staleAfter: '24h' });
    await admin.pushSnapshot(ROOM.cluster, sizedCluster(ROOM.nodes));
    members.start();
    observers.start();
    await sleep(2000);

    const faults = everyFault(rig, members, model);
    const orders = fc.shuffledSubarray(faults, { minLength: faults.length });
    for (const [round, order] of fc
      .sample(orders, { seed, numRuns: rounds || 1 })
      .slice(0, rounds)
      .entries()) {
      while (order.length > 0) {
        const group = [order.shift()!];
        // A pair has one fault in a hub process and one elsewhere, so that the two never act on the same thing.
        const partner = order.findIndex(({ silences }) => !silences !== !group[0]!.silences);
        if (round > 0 && partner >= 0) group.push(...order.splice(partner, 1));
        model.during = group.map(({ name }) => name).join(' and ');
        report?.(`round ${round + 1}: ${model.during}`);
        observers.excuse(group.flatMap(({ silences = [] }) => silences));
        await Promise.all(group.map((fault) => fault.inject()));
        observers.excuse([]);
        await sleep(1000);
      }
    }

    model.during = 'after the faults';
    const blamed = await rig.postgres.query(
      "SELECT FROM history_events WHERE event ->> 'reason' = 'HeartbeatMissed'",
    );
    if (blamed.length > 0)
      model.violate('no cluster blamed for an outage of the hub', `${blamed.length} went Unknown`);

    // The last snapshots lose their jobs, and nothing follows them.
    await members.stop();
    await rig.redis.service.stop();
    await members.sendLast();
    await rig.redis.service.start();
    for (const { admin } of rig.apis) {
      const behind = async () => model.behind((await admin.listClusters()).items);
      await until('recovery', async () => (await behind()).length === 0, recoveryMs).catch(async () =>
        model.violate('no acknowledged snapshot lost', `behind: ${(await behind()).join(', ')}`),
      );
    }
    return { violations: Object.fromEntries(model.violations), counts: model.counts };
  } finally {
    await Promise.all([members.stop(), observers.stop()]);
    await rig.close();
  }
}

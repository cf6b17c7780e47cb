import type { FleetgaugeClient } from '#client/client.js';
import { BLUEPRINTS } from './blueprints.js';
import { sampleSnapshots } from './sample-cluster.js';

const INTERVAL_MS = 3000;

/** Registers the sample fleet and keeps pushing it, as agents would. Resolves after the first round. */
export async function startDemo(
  client: FleetgaugeClient,
  onError: (cluster: string, error: unknown) => void,
): Promise<{ stop(): Promise<void> }> {
  const fleet = BLUEPRINTS.map((blueprint) => ({ ...blueprint, snapshots: sampleSnapshots(blueprint) }));
  for (const { name, labels } of fleet) {
    await client.putCluster(name, { labels: { ...labels, 'fleetgauge/demo': 'true' } });
  }
  const pushAll = async (): Promise<void> => {
    for (const { name, snapshots } of fleet) {
      await client.pushSnapshot(name, snapshots.next().value).catch((error: unknown) => onError(name, error));
    }
  };
  await pushAll();

  let round: Promise<void> | undefined;
  const timer = setInterval(() => {
    round ??= pushAll().finally(() => (round = undefined));
  }, INTERVAL_MS);
  return {
    async stop() {
      clearInterval(timer);
      await round;
    },
  };
}

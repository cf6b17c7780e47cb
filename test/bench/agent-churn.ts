import { setTimeout as sleep } from 'node:timers/promises';
import type { FleetgaugeClient } from '#client/client.js';
import { until } from '../support/service.js';
import type { LargeCluster } from './agent-cluster.js';
import { benchPod, MARKERS } from './agent-objects.js';

export const CHANGES_PER_SECOND = 50;
/** One replacement in this many is timed. */
const TIMED_EVERY = 5;
const MAX_IN_FLIGHT = 50;
const POLL_MS = 25;

/**
 * Replaces pods through the API, each replacement being two changes. A timed one asks for its own serial number of
 * a marker resource, so that the hub's figures show the latest one that it has seen.
 */
export async function churn(
  cluster: LargeCluster,
  served: { admin: FleetgaugeClient; name: string },
  seconds: number,
) {
  const { plane, plannedPod, size } = cluster;
  const createdAt: number[] = [];
  const latencies: number[] = [];

  async function replace(old: number | undefined, fresh: number, serial?: number) {
    const { identity, kind } = plannedPod(fresh);
    const pod = benchPod(identity, kind, serial ? { [MARKERS[serial % 2]!]: String(serial) } : {});
    if (serial) createdAt[serial - 1] = performance.now();
    await plane.request('POST', `/api/v1/namespaces/${identity.namespace}/pods`, pod);
    if (old === undefined) return;
    const { namespace, name } = plannedPod(old).identity;
    await plane.request('DELETE', `/api/v1/namespaces/${namespace}/pods/${name}?gracePeriodSeconds=0`);
  }

  async function poll() {
    const { resources } = await served.admin.getCluster(served.name);
    const latest = Math.max(...MARKERS.map((marker) => Number(resources[marker]?.requested)));
    const now = performance.now();
    for (const at of createdAt.slice(latencies.length, latest)) latencies.push(now - at);
  }

  const replacements = (seconds * CHANGES_PER_SECOND) / 2;
  const startedAt = performance.now();
  const lanes = Array.from({ length: MAX_IN_FLIGHT }, () => Promise.resolve());
  let isChanging = true;

  async function change() {
    // Untimed replacements delete the oldest untimed pod.
    const deletable = Array.from({ length: Math.min(size.pods, replacements) }, (_, index) => index);
    for (let step = 0; step < replacements; step++) {
      await sleep(Math.max(0, startedAt + (step * 2000) / CHANGES_PER_SECOND - performance.now()));
      const fresh = size.pods + step;
      const isTimed = step % TIMED_EVERY === 0;
      // Timed ones share a lane, since each deletes the one before it.
      const lane = isTimed ? 0 : step % MAX_IN_FLIGHT;
      await lanes[lane];
      if (!isTimed) deletable.push(fresh);
      lanes[lane] = isTimed
        ? replace(step > 0 ? fresh - TIMED_EVERY : undefined, fresh, step / TIMED_EVERY + 1)
        : replace(deletable.shift(), fresh);
    }
    await Promise.all(lanes);
    isChanging = false;
    return (performance.now() - startedAt) / 1000;
  }

  async function observe() {
    while (isChanging) await Promise.all([poll(), sleep(POLL_MS)]);
    await until('the last change to be served', () =>
      poll().then(() => latencies.length === createdAt.length),
    );
  }

  const [elapsedSeconds] = await Promise.all([change(), observe()]);
  return { changesPerSecond: (2 * replacements) / elapsedSeconds, latencies };
}

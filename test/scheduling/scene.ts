import type { FleetgaugeClient } from '#client/client.js';
import type { Registration } from '#contracts/cluster.js';
import type { Labels, Pod } from '#domain/kubernetes/objects.js';
import type { BlackBox } from '../support/black-box.js';
import { node } from '../builders/objects.js';

export function template(cpu = '1', spec: object = {}, labels: Labels = { app: 'web' }) {
  const containers = [{ name: 'app', image: 'web', resources: { requests: { cpu } } }];
  return { metadata: { labels }, spec: { containers, ...spec } };
}

/** One node for each entry of `cpus`. */
export function snapshot(cpus: number[], pods: Pod[] = []) {
  return {
    nodes: { items: cpus.map((cpu, index) => node(`n${index}`, { cpu: String(cpu) })) },
    pods: { items: pods },
  };
}

/** A launcher of 100m CPU, and workers of 4 CPUs. */
export function training(workers = 2) {
  return {
    podSets: [
      { name: 'launcher', count: 1, template: template('100m') },
      { name: 'worker', count: workers, template: template('4') },
    ],
  };
}

export async function clusterWith(box: BlackBox, cpus: number[], registration?: Registration) {
  const name = await box.register(registration);
  await box.push(name, snapshot(cpus));
  return name;
}

export async function fitIn(client: FleetgaugeClient, cluster: string, workload: object = template()) {
  return (await client.fit({ workload, clusters: [cluster] })).clusters[0]!.replicas;
}

export const fixed = (...clusterNames: string[]) => ({ placementType: 'PickFixed' as const, clusterNames });

/** The status of a refusal, 0 if no answer came, and 201 for success. */
export function statusOf(attempt: Promise<unknown>) {
  return attempt.then(
    () => 201,
    ({ status = 0 }: { status?: number }) => status,
  );
}

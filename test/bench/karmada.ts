import { component, estimatorAt, message, quantities } from '../integrations/karmada.js';
import { freePort } from '../support/service.js';
import { count, ms, percentile, type Row, timed } from './measuring.js';
import { withFleet } from './simulated-fleet.js';

const NODES = 5000;

const onLinux = message([2, message([1, 'kubernetes.io/os'], [2, 'linux'])]);
/** No two rounds ask for the same amount, so nothing could come from a cache. */
const replica = (round: number) =>
  message([1, onLinux], ...quantities(5, { cpu: `${1000 + round}m`, memory: '2Gi' }));
const assumed = (length: number, round: number) =>
  Array.from({ length }, (_, index): [number, Buffer] => [
    3,
    message([1, 'default'], [2, component('app', 10, { cpu: `${100 + round + index}m` })]),
  ]);

const CASES = [
  {
    work: 'a Deployment',
    rounds: 60,
    target: '100 ms',
    request: (round: number) => message([2, replica(round)]),
  },
  {
    work: 'the same, with 20 workloads assumed in every cluster',
    rounds: 15,
    request: (round: number) => message([2, replica(round)], ...assumed(20, round)),
  },
  {
    work: 'a job of 1 launcher and 8 workers, which compete for CPU',
    method: 'MaxAvailableComponentSets',
    rounds: 15,
    request: (round: number) =>
      message(
        [2, component('launcher', 1, { cpu: '2' })],
        [2, component('worker', 8, { cpu: `${4000 + round}m`, memory: '8Gi' })],
      ),
  },
];

/** One decision is a call for every cluster, all at once, each on its own connection. */
export async function benchKarmada(clusters: number): Promise<Row[]> {
  const port = await freePort();
  return withFleet(
    { clusters, nodes: NODES, pods: 20_000 },
    async ({ agents }) => {
      const members = agents.map(({ name }) => ({ name: message([1, name]), estimator: estimatorAt(port) }));
      const rows: Row[] = [];
      for (const { work, method = 'MaxAvailableReplicas', rounds, request, target } of CASES) {
        const times = [];
        for (let round = 0; round < rounds; round++) {
          const rest = request(round);
          const decide = async () => {
            const answers = await Promise.all(
              members.map(({ name, estimator }) => estimator.call(method, Buffer.concat([name, rest]))),
            );
            if (answers.some((answer) => answer <= 0)) throw new Error(`${work} got ${answers.join()}`);
          };
          times.push(await timed(decide));
        }
        const later = times.slice(1);
        const figure = `${ms(percentile(later, 0.5))} at the median, ${ms(Math.max(...later))} at most; the first ${ms(times[0]!)}`;
        rows.push({
          work: `A Karmada decision over ${clusters} clusters of ${count(NODES)} nodes: ${work}`,
          figure,
          target,
        });
      }
      for (const { estimator } of members) estimator.close();
      return rows;
    },
    ['--karmada-estimator-port', String(port)],
  );
}

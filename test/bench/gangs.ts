import { fitWorkload } from '#domain/fit/copies.js';
import { Scratch } from '#domain/fit/feasible-nodes.js';
import type { FitOptions } from '#domain/fit/fit-options.js';
import type { Workload } from '#domain/workload/workload.js';
import { node } from '../builders/objects.js';
import { observed, prepared, template, viewOf } from '../builders/workloads.js';
import { largeCluster, medians } from './fit.js';
import { ms, type Row } from './measuring.js';

const [HOST, RACK, GPU] = ['kubernetes.io/hostname', 'example.com/rack', 'nvidia.com/gpu'];

/** A launcher, 3 parameter servers and 60 workers. No two rounds ask for the same amounts. */
function gang(round: number, worker: object, spec: object = {}): Workload {
  return {
    podSets: [
      prepared(template({ cpu: `${500 + round}m`, memory: '1Gi' }, spec)),
      prepared(template({ cpu: 4, memory: '16Gi' }, spec), 3),
      prepared(template(worker, spec), 60),
    ],
  };
}

export async function benchGangs(): Promise<Row[]> {
  const { nodes, pods } = largeCluster();
  // Racks of 40, and one node in four with 8 GPUs.
  const racked = nodes.map(({ metadata: { name } }, index) =>
    node(
      name,
      { cpu: '32', memory: '128Gi', ...(index % 4 === 0 && { [GPU]: '8' }) },
      { labels: { [RACK]: `rack-${Math.floor(index / 40)}` } },
    ),
  );
  const fleet = Array.from({ length: 100 }, () => ({
    state: observed(viewOf(racked, pods, false).state),
    errors: {},
  }));
  const [onGpus, onCpus] = [
    { cpu: 8, memory: '32Gi', [GPU]: 8 },
    { cpu: 3, memory: '12Gi' },
  ];
  const term = { topologyKey: HOST, labelSelector: { matchLabels: { app: 'web' } } };
  const apart = { affinity: { podAntiAffinity: { requiredDuringSchedulingIgnoredDuringExecution: [term] } } };
  const target = 'under 300 ms';
  const cases: { work: string; target?: string; of: (round: number) => Workload; options?: FitOptions }[] = [
    { work: 'whose workers take 8 GPUs', target, of: (round) => gang(round, onGpus) },
    { work: 'whose pod sets all compete for CPU', target, of: (round) => gang(round, onCpus) },
    { work: 'with its assignment', of: (round) => gang(round, onGpus), options: { include: ['assignment'] } },
    {
      work: 'with each copy in one of 125 racks',
      of: (round) => ({
        ...gang(round, onCpus),
        together: [{ podSets: [0, 1, 2], within: { label: RACK } }],
      }),
    },
    { work: 'whose pods all avoid each other', of: (round) => gang(round, onCpus, apart) },
  ];

  const scratch = new Scratch();
  const rows: Row[] = [];
  for (const { work, target: goal, of, options } of cases) {
    const fitAll = (workload: Workload) =>
      fleet.map((each) => fitWorkload(each, workload, { ...options, scratch }));
    const [time = 0] = await medians(9, (round) => fitAll(of(round)));
    const { copies, notEvaluated } = fitWorkload(fleet[0]!, of(0));
    rows.push({
      work: `A gang of three pod sets and 64 pods ${work}, 100 clusters of 5,000 nodes, without HTTP`,
      figure: `${ms(time)} (${copies} copies; ${notEvaluated.join('; ') || 'no packing holds more'})`,
      target: goal,
    });
  }
  return rows;
}

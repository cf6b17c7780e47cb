// npm run bench -- [--quick] [NAME...]. Memory is read from /proc, so this needs Linux.
import { cpus, totalmem } from 'node:os';
import { parseArgs } from 'node:util';
import installPrograms from '../support/install-programs.js';
import { benchAgent, benchAgentExtras, FULL_CLUSTER, QUICK_CLUSTER } from './agent.js';
import { benchOneChange } from './agent-one-change.js';
import { benchSimulation, benchUsage } from './capacity.js';
import { benchFit } from './fit.js';
import { benchGangs } from './gangs.js';
import { benchChange } from './hub-change.js';
import { benchGrowth, benchSummary } from './hub-growth.js';
import { benchLargeClusters } from './hub-large-clusters.js';
import { benchManyClusters, BUSY_CLUSTERS, EDGE_CLUSTERS } from './hub-many-clusters.js';
import { benchReads } from './hub-reads.js';
import { benchKarmada } from './karmada.js';
import type { Row } from './measuring.js';
import { benchNeighbours } from './neighbours.js';
import { benchPlacement } from './placement.js';
import { benchScopedReads } from './scoped-reads.js';
import { benchStorage } from './storage-soak.js';

const { values, positionals } = parseArgs({
  options: { quick: { type: 'boolean' } },
  allowPositionals: true,
});
const { quick } = values;

const BENCHMARKS: Record<string, () => Promise<Row[]>> = {
  agent: () => (quick ? benchAgent(QUICK_CLUSTER, 20) : benchAgent(FULL_CLUSTER, 60)),
  'agent-unlike': async () => [
    ...(await benchAgent({ ...(quick ? QUICK_CLUSTER : FULL_CLUSTER), unlike: true }, 0)),
    ...(await benchOneChange()),
  ],
  'agent-volumes': () =>
    benchAgentExtras(
      quick
        ? { ...QUICK_CLUSTER, volumes: 4000, devices: 1600 }
        : { ...FULL_CLUSTER, volumes: 20_000, devices: 8000 },
    ),
  'agent-soak': () => benchAgent(quick ? QUICK_CLUSTER : FULL_CLUSTER, quick ? 60 : 1200),
  change: () => (quick ? benchChange(1000, 3) : benchChange(5000, 10)),
  summary: benchSummary,
  many: () =>
    quick ? benchManyClusters({ ...BUSY_CLUSTERS, clusters: 200 }, 2) : benchManyClusters(BUSY_CLUSTERS, 6),
  edge: () =>
    quick ? benchManyClusters({ ...EDGE_CLUSTERS, clusters: 1000 }, 1) : benchManyClusters(EDGE_CLUSTERS, 6),
  large: () => benchLargeClusters(quick ? 10 : 100),
  reads: () => benchReads(quick ? 2 : 5),
  'scoped-reads': () => benchScopedReads(quick ? 1 : 4),
  karmada: () => benchKarmada(quick ? 10 : 100),
  fit: benchFit,
  gangs: benchGangs,
  usage: () => benchUsage(quick ? 200 : 1000),
  simulation: benchSimulation,
  placement: () => benchPlacement(1000, quick ? 150 : 450),
  neighbours: () => benchNeighbours(quick ? 0.1 : 1),
  growth: () => benchGrowth(quick ? 0.2 : 1),
  storage: () => benchStorage(quick ? 30 : 600),
};

const unknown = positionals.find((name) => !Object.hasOwn(BENCHMARKS, name));
if (unknown) {
  console.error(`There is no benchmark "${unknown}". Choose from: ${Object.keys(BENCHMARKS).join(', ')}.`);
  process.exit(2);
}

installPrograms();
console.log(
  `${cpus().length} x ${cpus()[0]?.model}, ${Math.round(totalmem() / 2 ** 30)} GiB, Node ${process.version}\n`,
);
console.log('| work | figure | baseline | target |\n| --- | --- | --- | --- |');
for (const name of positionals.length > 0 ? positionals : Object.keys(BENCHMARKS)) {
  for (const { work, figure, baseline = '', target = '' } of await BENCHMARKS[name]!()) {
    console.log(`| ${work} | ${figure} | ${baseline} | ${target} |`);
  }
}
process.exit(0);

import { memoryOf } from '../support/process-memory.js';
import { call } from '../support/simulated-agent.js';
import { medianFleetFit } from './hub-large-clusters.js';
import { count, mib, ms, percentile, type Row, timed } from './measuring.js';
import { type FleetSize, mustPush, type SimulatedFleet, withFleet } from './simulated-fleet.js';

const ROUNDS = 15;

/** Whole snapshots of one cluster: the time to the 202, and the worker's time from reading it to committing. */
async function summaryTimes(fleet: SimulatedFleet) {
  const agent = fleet.agents[0]!;
  const [accepts, jobs] = [[] as number[], [] as number[]];
  for (let round = 0; round < ROUNDS; round++) {
    agent.cluster.change();
    agent.cluster.startOver();
    const before = await fleet.jobTotals();
    accepts.push(await timed(() => mustPush(agent, fleet.hub.url)));
    await fleet.settled();
    jobs.push((await fleet.jobTotals()).milliseconds - before.milliseconds);
  }
  return { accept: percentile(accepts, 0.5), job: percentile(jobs, 0.5) };
}

export function benchSummary(): Promise<Row[]> {
  return withFleet({ clusters: 1, nodes: 1000, pods: 30_000 }, async (fleet) => {
    const { accept, job } = await summaryTimes(fleet);
    const work = 'A whole snapshot of 1,000 nodes and 30,000 pods';
    return [
      { work: `${work}: from inbox to stored summary`, figure: ms(job), target: 'under 100 ms' },
      { work: 'The same: encoded, sent, validated and committed', figure: ms(accept) },
    ];
  });
}

function cost(size: FleetSize) {
  return withFleet(size, async (fleet) => {
    const { accept, job } = await summaryTimes(fleet);
    const lists = [];
    for (let round = 0; round < ROUNDS; round++)
      lists.push(await timed(() => call(`${fleet.hub.url}/v1/clusters`)));
    return {
      snapshot: accept + job,
      fit: await medianFleetFit(fleet),
      list: percentile(lists, 0.5),
      memory: Math.max(...fleet.hub.services.map(({ pid }) => memoryOf(pid).peak)),
    };
  });
}

export async function benchGrowth(scale: number): Promise<Row[]> {
  const describe = (figures: Awaited<ReturnType<typeof cost>>, base?: typeof figures) =>
    (['snapshot', 'fit', 'list', 'memory'] as const)
      .map((name) => {
        const figure = name === 'memory' ? mib(figures[name]) : ms(figures[name]);
        return `${name} ${base ? `${(figures[name] / base[name]).toFixed(1)}x` : figure}`;
      })
      .join(', ');
  const bases = {
    nodes: { clusters: 1, nodes: 500 * scale, pods: 1500 },
    pods: { clusters: 1, nodes: 1000, pods: 15_000 * scale },
    clusters: { clusters: 100 * scale, nodes: 100, pods: 300 },
  };
  const rows: Row[] = [];
  for (const what of ['nodes', 'pods', 'clusters'] as const) {
    const small = bases[what];
    const [base, grown] = [await cost(small), await cost({ ...small, [what]: small[what] * 10 })];
    rows.push({
      work: `Ten times the ${what}, from ${count(small[what])}`,
      figure: describe(grown, base),
      baseline: describe(base),
      target: 'at most 12x',
    });
  }
  return rows;
}

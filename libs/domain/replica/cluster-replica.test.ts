import { describe, expect, it } from 'vitest';
import { ChangingCluster, PROBES } from '../../../test/builders/changing-cluster.js';
import { Dice } from '../../../test/builders/dice.js';
import { node, pod, sizedCluster } from '../../../test/builders/objects.js';
import { contentsIn, MemoryCluster } from '../../../test/builders/replicas.js';
import { prepared } from '../../../test/builders/workloads.js';
import type { HeldNodes } from '../fit/gangs/hold-gang.js';
import { ClusterFitter } from '../node-groups/cluster-fitter.js';
import type { ReservedPods } from '../reservations/reserved-pods.js';
import { DEFAULT_GRADES, fragmentationOf, parseGrades } from '../summary/fragmentation.js';
import { ClusterReplica } from './cluster-replica.js';

const probes = PROBES.map((probe) => prepared(probe));
const defined = [
  {
    metadata: { name: 'low' },
    spec: { members: [{ type: 'Node', selector: { regexMatch: { pattern: '[a-e]' } } }] },
  },
];

function answersOf(replica: ClusterReplica, fitter: ClusterFitter, reserved: ReservedPods[]) {
  const contents = contentsIn(replica);
  return {
    fragmentation: fragmentationOf(replica.state!, ['cpu', 'example.com/gpu'], parseGrades(DEFAULT_GRADES)),
    fits: [undefined, 'low'].flatMap((nodeGroup) =>
      probes.map((podSet) =>
        fitter.fit({ contents, defined, reserved }, { workload: { podSets: [podSet] }, nodeGroup }),
      ),
    ),
  };
}

describe('changes that are applied one by one', () => {
  it.each(Array.from({ length: 25 }, (_, seed) => seed))(
    'give the figures, fit and revisions of the same content sent whole, with seed %i',
    async (seed) => {
      const dice = new Dice(seed);
      const member = new ChangingCluster(seed);
      const [byDeltas, byWholes] = [new MemoryCluster(), new MemoryCluster()];
      const [api, fitter] = [new ClusterReplica('api'), new ClusterFitter()];
      const reserved: ReservedPods[] = [];
      byDeltas.push(member.whole());
      byWholes.push(member.whole(true));

      for (let step = 0; step < 30; step++) {
        for (let pushes = dice.between(1, 3); pushes > 0; pushes--) {
          const change = member.change();
          // While pods fail, the last good node list goes ahead of the last consistent snapshot.
          if (dice.between(0, 5) === 0 && !byDeltas.push({ ...change, pods: null })) {
            byWholes.push({ ...member.whole(true), pods: null });
            expect(await byDeltas.summarise()).toEqual(await byWholes.summarise());
          }
          if (byDeltas.push(change)) byDeltas.push(member.whole());
          byWholes.push(member.whole(true));
        }
        if (dice.between(0, 9) === 0) byDeltas.worker = new ClusterReplica('worker');
        byWholes.worker = new ClusterReplica('worker');
        expect(await byDeltas.summarise()).toEqual(await byWholes.summarise());
        expect([byDeltas.revision, byDeltas.stored.fingerprint]).toEqual([
          byWholes.revision,
          byWholes.stored.fingerprint,
        ]);

        await byDeltas.catchUp(api, dice.pick(0, Infinity, Infinity, Infinity));
        const fresh = await byWholes.catchUp(new ClusterReplica('api'));
        expect(answersOf(api, fitter, reserved)).toEqual(answersOf(fresh, new ClusterFitter(), reserved));

        const [podSet, nodeGroup] = [dice.pick(...probes), dice.pick(undefined, undefined, 'low')];
        const {
          nodes: [nodes],
        } = fitter.nodesToAssume(
          { contents: contentsIn(api), defined, reserved },
          { workload: { podSets: [podSet] }, nodeGroup },
          2,
        ) as HeldNodes;
        reserved.push({ podSet, count: 2, nodeGroup, nodes });
        if (reserved.length > 2) reserved.splice(dice.between(0, 2), 1);
      }

      const { revision } = byDeltas;
      byDeltas.push(member.whole(true));
      await byDeltas.summarise();
      expect([byDeltas.revision, revision > 20]).toEqual([revision, true]);
    },
  );
});

describe('a replica', () => {
  const group = (counts: [string, number][], rest = {}) => ({
    id: 'web',
    ...pod(undefined, { cpu: '1' }, rest),
    counts,
  });
  const nodes = { digest: 'n' };

  async function started() {
    const cluster = new MemoryCluster();
    cluster.push({
      nodes: { ...nodes, items: [node('a')] },
      pods: { digest: '1', items: [group([['a', 1]])] },
    });
    await cluster.summarise();
    return cluster;
  }

  it('reads only the new deltas, and changes nothing until told to', async () => {
    const cluster = await started();
    const { state } = cluster.worker;
    cluster.push({ nodes, pods: { base: '1', digest: '2', changed: [group([['a', 3]])] } });
    const catchUp = cluster.worker.catchUp(cluster.inbox!);
    expect(catchUp.ranges).toMatchObject([{ section: 'pods', from: 2, last: 2 }]);
    const commit = await catchUp.prepare((range) => cluster.lines(range));
    expect(state!.requestedOn(0, 'cpu')).toBe(1000n);
    commit();
    expect([cluster.worker.state === state, state!.requestedOn(0, 'cpu')]).toEqual([true, 3000n]);
  });

  it('starts over where a restored database gives out the same versions again', async () => {
    const { worker, inbox } = await started();
    const pair = { ...inbox!.pair!, pods: { ...inbox!.pair!.pods, startedAt: 99 } };
    expect(worker.catchUp({ ...inbox!, pair }).ranges.map(({ section }) => section)).toEqual([
      'nodes',
      'pods',
    ]);
  });

  it('makes a revision of a change that moves no figure, and none of another spelling', async () => {
    const cluster = await started();
    const revisionAfter = async (pods: object) => {
      cluster.push({ nodes, pods: { items: [pods] } });
      await cluster.summarise();
      return cluster.revision;
    };
    expect(await revisionAfter(pod('a', { cpu: '1000m' }))).toBe(1);
    expect(await revisionAfter(group([['a', 1]], { metadata: { labels: { app: 'db' } } }))).toBe(2);
  });

  it('takes a section of many lines', async () => {
    const cluster = new MemoryCluster();
    const items = Array.from({ length: 2500 }, (_, index) => pod(`n${index}`, { cpu: `${index}m` }));
    cluster.push({ ...sizedCluster(2500), pods: { items } });
    const { nodeCounts, resources } = await cluster.summarise();
    expect([nodeCounts?.all, resources?.cpu?.requested]).toEqual([2500, `${(2499 * 2500) / 2}m`]);
  });

  it('lists the 256 resources that most nodes offer, and counts the others', async () => {
    const cluster = new MemoryCluster();
    const rare = Object.fromEntries(Array.from({ length: 300 }, (_, index) => [`a.example/r${index}`, '1']));
    const shared = { 'z.example/gpu': '1' };
    cluster.push({
      nodes: { items: [node('a', { ...rare, ...shared }), node('b', shared)] },
      pods: { items: [] },
    });
    const { resources = {}, unlistedResources } = await cluster.summarise();
    expect([
      Object.keys(resources).length,
      resources['z.example/gpu']?.total,
      unlistedResources?.count,
    ]).toEqual([256, '2', 48]);
  });
});

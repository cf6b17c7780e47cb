import { expect, it } from 'vitest';
import { FleetgaugeClient } from '#client/client.js';
import type { Placement } from '#contracts/placement.js';
import { node } from '../builders/objects.js';
import { AVAILABLE_CPU, type BlackBox, conditionOf } from '../support/black-box.js';
import { clusterWith, fitIn, fixed, snapshot, statusOf, template } from './scene.js';

const workload = template();
const sharesOf = ({ selected }: Placement) =>
  Object.fromEntries(selected.map(({ name, replicas }) => [name, replicas]));

export function placements(box: BlackBox) {
  it('scores live clusters at 10 and 20 as 0 and 100, whatever a dead one at 10,000 has', async () => {
    const [low, high] = [await clusterWith(box, [10]), await clusterWith(box, [20])];
    const dead = await box.register();
    await box.push(dead, { ...snapshot([10_000]), healthy: false });
    const propertySorter = { name: AVAILABLE_CPU, sortOrder: 'Descending' as const };
    const clusterAffinity = {
      preferredDuringSchedulingIgnoredDuringExecution: [{ weight: 100, preference: { propertySorter } }],
    };
    expect(
      await box.admin.place({
        policy: { placementType: 'PickN', numberOfClusters: 3, affinity: { clusterAffinity } },
      }),
    ).toMatchObject({
      selected: [
        { name: high, score: 100, stale: false },
        { name: low, score: 0, stale: false },
      ],
      rejected: [{ name: dead, reasons: ['Ready is False'] }],
      shortfall: { clusters: 1 },
    });
  });

  it('keeps a cluster whose pod list fails, and flags it stale', async () => {
    const name = await clusterWith(box, [4]);
    await box.push(name, { ...snapshot([4]), pods: { error: { reason: 'Timeout', message: 'slow' } } });
    const { selected } = await box.admin.place({ policy: fixed(name), workload, replicas: 4 });
    expect(selected).toMatchObject([{ name, replicas: 4, fit: 4, stale: true }]);
  });

  it('leaves current replicas in a cluster whose agent has just gone silent, until tolerationSeconds', async () => {
    const [silent, other] = [await clusterWith(box, [4], { staleAfter: '1s' }), await clusterWith(box, [8])];
    await box.waitFor(silent, (cluster) => conditionOf(cluster, 'Ready')?.status === 'Unknown');
    const request = { policy: fixed(silent, other), workload, replicas: 5, current: { [silent]: 3 } };

    const tolerant = await box.admin.place(request);
    expect([sharesOf(tolerant), tolerant.moves]).toEqual([{ [silent]: 3, [other]: 2 }, []]);
    expect(tolerant.selected.find(({ name }) => name === silent)).toMatchObject({
      stale: true,
      tolerated: { reasons: ['Ready is Unknown'] },
    });

    const impatient = await box.admin.place({ ...request, tolerationSeconds: 0 });
    expect(sharesOf(impatient)).toEqual({ [other]: 5 });
    expect(impatient.moves).toMatchObject([{ from: silent, replicas: 3 }]);
  });

  it('moves current replicas off a cluster where no node matches them, and off no other', async () => {
    const [old, other] = [await box.register(), await box.register()];
    const pool = (name: string, cpu: string, unschedulable = false) => ({
      nodes: { items: [node('n', { cpu }, { labels: { pool: name }, unschedulable })] },
      pods: { items: [] },
    });
    await box.push(other, pool('y', '8'));
    const after = async (contents: object | undefined, rest = {}) => {
      if (contents) await box.push(old, contents);
      const workload = template('1', { nodeSelector: { pool: 'y' } });
      const request = { policy: fixed(old, other), workload, replicas: 4, current: { [old]: 4 }, ...rest };
      const placement = await box.admin.place(request);
      return [sharesOf(placement), placement.moves!.flatMap(({ reasons }) => reasons)];
    };
    const stay = [{ [old]: 4 }, []];
    expect(await after(undefined)).toEqual(stay);
    expect(await after(pool('y', '0'))).toEqual(stay);
    expect(await after(pool('y', '8', true))).toEqual(stay);
    await box.admin.putNodeGroup('empty', { tier: 1, members: [] });
    expect(await after(undefined, { nodeGroup: 'empty' })).toEqual([
      {},
      ['no node of the node group matches the pods'],
    ]);
    expect(await after(pool('x', '8'))).toEqual([
      { [other]: 4 },
      ["no node matches the pods' node selector or affinity"],
    ]);
    expect(
      await after({ ...pool('x', '8'), pods: { error: { reason: 'Forbidden', message: 'no' } } }),
    ).toEqual(stay);
  });

  it('reserves every share or none, and once for a key', async () => {
    const [a, b] = [await clusterWith(box, [4]), await clusterWith(box, [8])];
    const request = { policy: fixed(a, b), workload, reserve: { ttlSeconds: 60 } };
    const fits = async () => [await fitIn(box.admin, a), await fitIn(box.admin, b)];
    expect(await box.admin.place({ ...request, replicas: 13 })).toMatchObject({
      reserved: false,
      shortfall: { replicas: 1 },
    });
    expect(await fits()).toEqual([4, 8]);

    const once = () => box.admin.place({ ...request, replicas: 9 }, { idempotencyKey: a });
    const placement = await once();
    expect([placement.reserved, sharesOf(placement)]).toEqual([true, { [a]: 3, [b]: 6 }]);
    expect(await once()).toEqual(placement);
    expect(await fits()).toEqual([1, 2]);
  });

  it('caps a share at current plus fit, and reserves only the increase', async () => {
    const [a, b] = [await clusterWith(box, [0]), await clusterWith(box, [3])];
    const current = { [a]: 5, [b]: 1 };
    const placement = await box.admin.place({
      policy: fixed(a, b),
      workload,
      replicas: 8,
      current,
      reserve: {},
    });
    expect(sharesOf(placement)).toEqual({ [a]: 5, [b]: 3 });
    expect(placement.selected.flatMap(({ reservation }) => reservation ?? [])).toMatchObject([
      { cluster: b, replicas: 2 },
    ]);
  });

  it('confines the shares to a node group, and gives the affinity that pins them', async () => {
    const name = await clusterWith(box, [2, 8]);
    const members = [{ type: 'Node' as const, selector: { exactMatch: { name: 'n0' } } }];
    await box.admin.putNodeGroup('rack', { tier: 1, members });
    const placement = await box.admin.place({
      policy: fixed(name),
      workload,
      replicas: 3,
      nodeGroup: 'rack',
    });
    expect(placement).toMatchObject({ selected: [{ replicas: 2 }], shortfall: { replicas: 1 } });
    expect(JSON.stringify(placement.selected[0]!.nodeAffinity)).toContain('"n0"');
  });

  it('lets a reader place but not reserve', async () => {
    const { token } = await box.admin.createToken({ role: 'reader' });
    const reader = new FleetgaugeClient({ hub: box.hub.url, token });
    expect((await reader.place({ workload, replicas: 1 })).selected).toHaveLength(1);
    expect(await statusOf(reader.place({ workload, replicas: 1, reserve: {} }))).toBe(403);
  });

  const affinity = (clusterAffinity: object) => ({ policy: { affinity: { clusterAffinity } } });
  const requiring = (...clusterSelectorTerms: object[]) =>
    affinity({ requiredDuringSchedulingIgnoredDuringExecution: { clusterSelectorTerms } });
  const property = (operator: string, ...values: string[]) =>
    requiring({ propertySelector: { matchExpressions: [{ name: 'cost', operator, values }] } });

  it('says so when the result is empty because no cluster has a property', async () => {
    expect((await box.send('POST', '/v1/placements', property('Ne', '1'))).json).toMatchObject({
      selected: [],
      warnings: ['No cluster has the property "cost".'],
    });
  });

  it('refuses more required expressions than it would list reasons for', async () => {
    const term = { labelSelector: { matchExpressions: Array(26).fill({ key: 'a', operator: 'Exists' }) } };
    const { json } = await box.send('POST', '/v1/placements', requiring(term, term, term, term));
    expect(json.detail).toBe('policy.affinity: at most 100 required expressions in all');
  });

  it.each([
    [{ policy: { placementType: 'PickN' } }, /^policy.numberOfClusters: PickN needs this/],
    [{ policy: { placementType: 'PickFixed' } }, /^policy.clusterNames: PickFixed needs this/],
    [{ policy: { placementType: 'PickSome' } }, /^policy.placementType: .*PickAll/],
    [{ policy: { numberOfClusters: 2 } }, /^policy.numberOfClusters: does not apply to PickAll/],
    [
      { policy: { topologySpreadConstraints: [{ topologyKey: 'a' }] } },
      /Constraints: does not apply to PickAll/,
    ],
    [{ policy: { afinity: {} } }, /^policy: .*"afinity"/],
    [
      affinity({ preferredDuringSchedulingIgnoredDuringExecution: [{ weight: 101, preference: {} }] }),
      /Execution\[0\].weight: a weight is from -100 to 100/,
    ],
    [property('Gt', 'lots'), /matchExpressions\[0\].values: "lots" is not a quantity/],
    [property('Gt', '1', '2'), /values: expected exactly one value/],
    [property('In', '1'), /operator: .*Gt/],
    [
      requiring({ labelSelector: { matchExpressions: [{ key: 'a', operator: 'In' }] } }),
      /In needs at least one/,
    ],
    [{ replicas: 3 }, /^replicas: needs workload/],
    [{ reserve: {} }, /^reserve: needs replicas/],
    [
      { workload: { podSets: [{ count: 2e6, template: workload }] }, reserve: {} },
      /^workload: 2000000 replicas/,
    ],
    [{ workload, replicas: 1, division: 'Aggregated', weights: { a: 1 } }, /^weights: do not apply/],
    [{ workload, replicas: 1, weights: { a: -1 } }, /^weights.a: /],
    [{ maxAge: 'soon' }, /^maxAge: "soon" is not a duration/],
  ])('refuses %j with the place and the cause', async (body, detail) => {
    expect((await box.send('POST', '/v1/placements', body)).json).toMatchObject({
      status: 400,
      detail: expect.stringMatching(detail),
    });
  });
}

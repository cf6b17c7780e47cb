import { describe, expect, it } from 'vitest';
import { contentsOfDump, workloadIn } from '../../../../test/builders/dumps.js';
import { node, pod } from '../../../../test/builders/objects.js';
import { GPU, HOST, RACK } from '../../../../test/builders/small-gangs.js';
import { contentsOf, observedList, template } from '../../../../test/builders/workloads.js';
import type { ClusterContents } from '../../cluster/cluster-contents.js';
import type { HyperNode } from '../../kubernetes/objects.js';
import { ClusterFitter } from '../../node-groups/cluster-fitter.js';
import type { TierLevel } from '../../workload/topology.js';
import { fitWorkload, nodesForCopies } from '../copies.js';

function gang(podSets: Record<string, [count: number, template: object]>, request = {}) {
  const list = Object.entries(podSets).map(([name, [count, each]]) => ({ name, count, template: each }));
  return workloadIn({ podSets: list }, request);
}

const termsIn = ({ assignment }: ReturnType<typeof fitWorkload>) =>
  assignment?.map(
    (each) => each.nodeAffinity.requiredDuringSchedulingIgnoredDuringExecution.nodeSelectorTerms,
  );
const onHosts = (operator: string, ...values: string[]) => [
  { matchExpressions: [{ key: HOST, operator, ...(values.length > 0 && { values }) }] },
];
const nodes = (count: number, cpu: number) =>
  Array.from({ length: count }, (_unused, index) => node(`n${index}`, { cpu: `${cpu}` }));

describe('a master of 1 GPU and a worker of 8', () => {
  const contents = contentsOf([node('large', { [GPU]: '8' }), node('small', { [GPU]: '2' })]);
  const workload = gang({ master: [1, template({ [GPU]: 1 })], worker: [1, template({ [GPU]: 8 })] });

  it('fit once, with a note that the scheduler needs help', () => {
    const answer = fitWorkload(contents, workload);
    expect(answer).toMatchObject({
      copies: 1,
      reasons: [`pod set worker: 2 nodes: insufficient ${GPU}`],
      notEvaluated: [expect.stringContaining('an assignment prevents')],
      orderDependent: true,
    });
    expect(answer.replicas).toBeUndefined();
  });

  it("are each kept off the other's node", () => {
    const answer = fitWorkload(contents, workload, { include: ['assignment'] });
    expect(termsIn(answer)).toEqual([onHosts('NotIn', 'large'), onHosts('NotIn', 'small')]);
    expect(answer.notEvaluated).toEqual([]);
  });
});

it('leaves the scheduler every node where no choice can do harm', () => {
  const workload = gang({ api: [3, template({ cpu: 1 })], cache: [2, template({ cpu: 2 })] });
  const answer = fitWorkload(contentsOf(nodes(10, 8)), workload, { include: ['assignment'] });
  expect([answer.copies, termsIn(answer)]).toEqual([11, [onHosts('Exists'), onHosts('Exists')]]);
});

it('gives no assignment where no node affinity can keep two small pods off one node', () => {
  const workload = gang({ large: [2, template({ cpu: 5 })], small: [2, template({ cpu: 3 })] });
  const answer = fitWorkload(contentsOf(nodes(2, 8)), workload, { include: ['assignment'] });
  expect([answer.copies, answer.assignment, answer.notEvaluated]).toEqual([
    1,
    undefined,
    [expect.stringContaining('assignment is left out')],
  ]);
});

it('mixes the pod sets on each node, where filling nodes with one of them wastes room', () => {
  const workload = gang({ large: [1, template({ cpu: 4 })], small: [2, template({ cpu: 3 })] });
  expect(fitWorkload(contentsOf(nodes(200, 10)), workload).copies).toBe(200);
});

it('says how many more copies another packing might hold', () => {
  const workload = gang({ large: [1, template({ cpu: 6 })], small: [1, template({ cpu: 5 })] });
  expect(fitWorkload(contentsOf(nodes(100, 10)), workload)).toMatchObject({
    copies: 66,
    reasons: ['each pod set has room, but not all of one more copy together'],
    notEvaluated: ['another packing of the pod sets may hold more copies, 90 at most'],
  });
});

it('charges a copy with what all its pod sets take of a quota', () => {
  const quota = {
    metadata: { name: 'q', namespace: 'a' },
    status: { hard: { cpu: '9' }, used: { cpu: '0' } },
  };
  const contents = contentsOf(nodes(1, 20), [], { resourceQuotas: observedList([quota]) });
  const fitIn = (namespace: string) =>
    fitWorkload(
      contents,
      gang({ a: [1, template({ cpu: 2 })], b: [2, template({ cpu: 1 })] }, { namespace }),
    );
  expect([fitIn('a').copies, fitIn('b').copies]).toEqual([2, 5]);
  expect(fitIn('a').reasons).toEqual(['ResourceQuota q: cpu has 9000m left, and a copy takes 4000m']);
});

it('lets no two pod sets have one host port on a node', () => {
  const onPort = { spec: { containers: [{ name: 'a', ports: [{ containerPort: 80, hostPort: 80 }] }] } };
  expect(fitWorkload(contentsOf(nodes(7, 4)), gang({ a: [1, onPort], b: [2, onPort] })).copies).toBe(2);
});

it('leaves room for all the other copies when one is reserved', () => {
  const [contents, workload] = [
    contentsOf(nodes(4, 10)),
    gang({ large: [1, template({ cpu: 4 })], small: [2, template({ cpu: 3 })] }),
  ];
  const reserved = nodesForCopies(contents, workload, 1, {}).nodes.map((held, index) => {
    const podSet = workload.podSets[index]!;
    return { podSet, count: podSet.count, nodes: held };
  });
  expect([{}, { reserved }].map((options) => fitWorkload(contents, workload, options).copies)).toEqual([
    4, 3,
  ]);
});

describe('a copy that is to be in one domain', () => {
  const racks = ['r1', 'r1', 'r1', 'r2', 'r2', 'r3', undefined];
  const racked = racks.map((rack, index) => node(`n${index}`, {}, { labels: rack ? { [RACK]: rack } : {} }));
  const workers = (request = {}) => gang({ worker: [2, template({ cpu: 4 })] }, request);

  it('is counted rack by rack, and the racks are named', () => {
    const answer = fitWorkload(contentsOf(racked), workers({ topologyKey: RACK }), {
      include: ['assignment'],
    });
    const domains = ['r1', 'r2'].map((name) => ({ name, copies: 1 }));
    expect(answer).toMatchObject({
      replicas: 7,
      copies: 2,
      topology: [{ podSets: ['worker'], key: RACK, domains }],
      reasons: [`no ${RACK} has room for one more copy`],
    });
    expect(termsIn(answer)).toEqual([
      [{ matchExpressions: [{ key: RACK, operator: 'In', values: ['r1'] }] }],
    ]);
  });

  it('fits nowhere if no node has the label', () => {
    const { copies, reasons } = fitWorkload(contentsOf(racked), workers({ topologyKey: 'row' }));
    expect([copies, reasons]).toEqual([0, ['no node has a row']]);
  });

  const member = (type: string, name: string) => ({ type, selector: { exactMatch: { name } } });
  const hyperNodes: HyperNode[] = [
    {
      metadata: { name: 's0' },
      spec: { tier: 1, members: ['n0', 'n1', 'n2'].map((name) => member('Node', name)) },
    },
    { metadata: { name: 's1' }, spec: { tier: 1, members: [member('Node', 'n3')] } },
    {
      metadata: { name: 'top' },
      spec: { tier: 2, tierName: 'spine', members: ['s0', 's1'].map((name) => member('HyperNode', name)) },
    },
  ];
  const fitWithin = (within: TierLevel, rest: Partial<ClusterContents>) =>
    new ClusterFitter().fit(
      { contents: contentsOf(racked, [], rest), defined: [], reserved: [] },
      { workload: { ...workers(), together: [{ podSets: [0], within }] } },
    );

  it.each([
    [{ tier: 0 }, []],
    [{ tier: 1 }, [{ name: 's0', copies: 1 }]],
    [{ tier: 5 }, [{ name: 'top', copies: 2 }]],
    [{ tierName: 'spine' }, [{ name: 'top', copies: 2 }]],
  ])('is counted by the HyperNodes up to %j', (level, domains) => {
    const { copies, topology } = fitWithin(level, { hyperNodes: observedList(hyperNodes) });
    expect([copies, topology![0]!.domains]).toEqual([domains[0]?.copies ?? 0, domains]);
  });

  it('is not counted without the HyperNodes, or with a tier name that none has', () => {
    const answers = [
      fitWithin({ tier: 1 }, {}),
      fitWithin({ tierName: 'core' }, { hyperNodes: observedList(hyperNodes) }),
    ];
    expect(answers.map(({ copies, reasons }) => [copies, ...reasons])).toEqual([
      [undefined, 'its HyperNodes are not known'],
      [undefined, 'no HyperNode is known to have the tierName core'],
    ]);
  });

  it('is stale when the HyperNodes are', () => {
    expect(fitWithin({ tier: 1 }, { hyperNodes: observedList(hyperNodes, true) }).stale).toBe(true);
  });
});

describe('preemption', () => {
  const contents = contentsOfDump([
    ...nodes(2, 4).map((each) => ({ kind: 'Node', ...each })),
    ...['n0', 'n0', 'n1'].map((name) => ({ kind: 'Pod', ...pod(name, { cpu: '2' }) })),
    { kind: 'PriorityClass', metadata: { name: 'high' }, value: 10 },
  ]);
  const high = (cpu: number) => template({ cpu }, { priorityClassName: 'high' });
  const include = ['preemption'] as const;

  it('makes room for a whole copy, and names the victims', async () => {
    const workload = gang({ large: [1, high(4)], small: [1, high(2)] });
    expect(fitWorkload(await contents, workload, { include })).toMatchObject({
      copies: 0,
      withPreemption: { copies: 1, victims: [{ namespace: 'default', priority: 0, pods: 2 }] },
    });
    expect(fitWorkload(await contents, workload).reasons.at(-1)).toMatch(/^preempting .* would make room/);
  });

  it('is not counted on where a pod set may not preempt', async () => {
    const workload = gang({ large: [1, template({ cpu: 4 })], small: [1, high(2)] });
    const { withPreemption, notEvaluated } = fitWorkload(await contents, workload, { include });
    expect([withPreemption, notEvaluated]).toEqual([
      { copies: 0, victims: [] },
      [expect.stringContaining('weakest')],
    ]);
  });
});

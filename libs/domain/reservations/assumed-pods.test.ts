import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { contentsOf, observedList, prepared, template } from '../../../test/builders/workloads.js';
import { node, pod } from '../../../test/builders/objects.js';
import { nodeInfoOf } from '../cluster/node-info.js';
import { podReader } from '../cluster/pod-info.js';
import { Scratch } from '../fit/feasible-nodes.js';
import { fit, nodesToAssume } from '../fit/fit.js';
import { admissionIn } from '../fit/reserved-state.js';
import { finish } from '../steps.js';
import { AssumedPods } from './assumed-pods.js';
import { PodMatcher } from './pod-matcher.js';
import { RESERVATION_LABEL } from './reservation.js';
import type { ReservedPods } from './reserved-pods.js';

const HOST = 'kubernetes.io/hostname';
const three = contentsOf([node('a'), node('b'), node('c')]);
const holding = (replicas: number, manifest: object) => ({
  reserved: [{ podSet: prepared(manifest), count: replicas }],
});
const term = (app: string) => ({
  requiredDuringSchedulingIgnoredDuringExecution: [
    { topologyKey: HOST, labelSelector: { matchLabels: { app } } },
  ],
});

it('spreads reserved replicas of another shape, so that large replicas find less room', () => {
  const whole = prepared(template({ cpu: 4 }));
  expect(fit(three, whole, holding(2, template({ cpu: 1 })))).toMatchObject({
    replicas: 1,
    reasons: ['3 nodes: insufficient cpu', 'reservations hold room for 2 replicas'],
  });
  expect(fit(three, whole).replicas).toBe(3);
});

it('puts a reserved replica on the emptiest node', () => {
  const contents = contentsOf([node('a'), node('b')], [pod('a', { cpu: '2' })]);
  expect(fit(contents, prepared(template({ cpu: 4 })), holding(1, template({ cpu: 1 }))).replicas).toBe(0);
});

it('counts the pod slots, host ports, labels and anti-affinity of reserved replicas', () => {
  const count = (spec: object, reservedSpec: object) =>
    fit(
      three,
      prepared(template({}, spec)),
      holding(2, template({}, reservedSpec, { labels: { app: 'db' } })),
    ).replicas;
  const port = { containers: [{ ports: [{ hostPort: 80 }] }] };
  expect(count({}, {})).toBe(328);
  expect(count(port, port)).toBe(1);
  expect(count({ affinity: { podAntiAffinity: term('db') } }, {})).toBe(110);
  expect(count({}, { affinity: { podAntiAffinity: term('web') } })).toBe(110);
});

it('keeps reserved replicas to their own spread constraint', () => {
  const zones = contentsOf(['a', 'a', 'b'].map((zone, index) => node(`n${index}`, {}, { labels: { zone } })));
  const spread = [{ topologyKey: 'zone', maxSkew: 1, labelSelector: { matchLabels: { app: 'web' } } }];
  const reserved = holding(6, template({ cpu: 1 }, { topologySpreadConstraints: spread }));
  expect(fit(zones, prepared(template({ cpu: 1 }, { nodeSelector: { zone: 'b' } })), reserved).replicas).toBe(
    1,
  );
});

it('gains no room from reserved replicas that no longer fit', () => {
  const follower = prepared(template({ cpu: 1 }, { affinity: { podAffinity: term('db') } }));
  expect(fit(three, follower, holding(1, template({ cpu: 5 }, {}, { labels: { app: 'db' } }))).replicas).toBe(
    0,
  );
  expect(fit(three, prepared(template({ cpu: 1 })), holding(99, template({ cpu: 1 }))).replicas).toBe(0);
});

it("charges reserved replicas to their own namespace's quota", () => {
  const quota = {
    metadata: { name: 'q', namespace: 'a' },
    status: { hard: { cpu: '5' }, used: { cpu: '0' } },
  };
  const contents = { ...three, resourceQuotas: observedList([quota]) };
  const asked = prepared(template({ cpu: 1 }, {}, { namespace: 'a' }));
  expect(fit(contents, asked, holding(1, template({ cpu: 2 }, {}, { namespace: 'a' }))).replicas).toBe(3);
  expect(fit(contents, asked, holding(1, template({ cpu: 2 }, {}, { namespace: 'b' }))).replicas).toBe(5);
});

const ofCpu = (cpu: number, replicas = 1) => ({ podSet: prepared(template({ cpu })), count: replicas });

it('keeps the room of a large reservation when an older one would now land on its node', () => {
  const contents = contentsOf([node('a', { cpu: '10' }), node('b', { cpu: '8' })]);
  const reserved = [ofCpu(2), ofCpu(9)];
  expect([1, 6, 7].map((cpu) => fit(contents, ofCpu(cpu).podSet, { reserved }).replicas)).toEqual([7, 1, 0]);
});

it('never offers more than is free beside what is reserved, whichever reservations are left', () => {
  const cores = fc.integer({ min: 1, max: 12 });
  const holds = fc.array(fc.tuple(cores, fc.integer({ min: 1, max: 3 })), { maxLength: 5 });
  const property = fc.property(
    fc.array(cores, { minLength: 1, maxLength: 4 }),
    holds,
    cores,
    (sizes, reserved, cpu) => {
      const contents = contentsOf(sizes.map((size, index) => node(`n${index}`, { cpu: String(size) })));
      const { replicas } = fit(contents, ofCpu(cpu).podSet, {
        reserved: reserved.map((each) => ofCpu(...each)),
      });
      const left = reserved.reduce(
        (free, [each, count]) => free - each * count,
        sizes.reduce((a, b) => a + b),
      );
      expect(replicas! * cpu).toBeLessThanOrEqual(Math.max(0, left));
    },
  );
  fc.assert(property, { seed: 4, numRuns: 1000 });
});

describe('pods that were given nodes when their room was granted', () => {
  const podOf = podReader('per-container');
  const PORT = { containers: [{ ports: [{ hostPort: 80 }] }] };

  /** Two reserved replicas on a and b, of three nodes of 4 CPUs. */
  function scene(manifest = template({ cpu: 3 })) {
    const contents = contentsOf([node('a'), node('b'), node('c')]);
    const state = contents.state!.value;
    const podSet = prepared(manifest);
    const reserved: ReservedPods[] = [{ podSet, count: 2, nodes: nodesToAssume(contents, podSet, 2) }];
    const assumed = new AssumedPods(state);
    const freeCpus = () =>
      ['a', 'b', 'c'].map(
        (name) =>
          fit(contents, prepared(template({ cpu: 1 }, { nodeSelector: { [HOST]: name } })), {
            reserved,
            assumed,
          }).replicas,
      );
    return { contents, state, reserved, assumed, freeCpus };
  }

  it('stay on them when another node becomes the emptier one', () => {
    const { state, reserved, freeCpus } = scene();
    expect(reserved[0]!.nodes).toEqual([
      ['a', 1],
      ['b', 1],
    ]);
    expect(freeCpus()).toEqual([1, 1, 4]);
    state.assume(podOf(pod('a', { cpu: '1' })), state.slotFor('a'));
    expect(freeCpus()).toEqual([0, 1, 4]);
  });

  it('move when a real pod takes their room, and come back when it ends', () => {
    const { state, freeCpus } = scene();
    const intruder = podOf(pod('a', { cpu: '2' }));
    state.assume(intruder, state.slotFor('a'));
    expect(freeCpus()).toEqual([2, 1, 1]);
    state.removePod(intruder, state.slotFor('a'));
    expect(freeCpus()).toEqual([1, 1, 4]);
  });

  it('move when their node is cordoned or goes', () => {
    const { state, freeCpus } = scene();
    expect(freeCpus()).toEqual([1, 1, 4]);
    state.addNode(nodeInfoOf(node('a', {}, { unschedulable: true })));
    expect(freeCpus()).toEqual([0, 1, 1]);
    state.addNode(nodeInfoOf(node('a')));
    state.removeNode('b');
    expect(freeCpus()).toEqual([1, 0, 1]);
  });

  it.each([
    ['takes their host port', PORT, { spec: PORT }],
    [
      'is one that they avoid',
      { affinity: { podAntiAffinity: term('db') } },
      { metadata: { labels: { app: 'db' } } },
    ],
    ['avoids them', {}, { spec: { affinity: { podAntiAffinity: term('web') } } }],
  ])('move when a real pod on their node %s', (_title, spec, real) => {
    const { state, freeCpus } = scene(
      template({}, { ...spec, overhead: { cpu: 3 } }, { labels: { app: 'web' } }),
    );
    expect(freeCpus()).toEqual([1, 1, 4]);
    state.assume(podOf(pod('b', {}, real)), state.slotFor('b'));
    expect(freeCpus().with(1, undefined)).toEqual([1, undefined, 1]);
  });

  it('give up the least likely node as their pods are bound', () => {
    const { reserved, freeCpus } = scene();
    expect(freeCpus()).toEqual([1, 1, 4]);
    reserved[0] = { ...reserved[0]!, count: 1 };
    expect(freeCpus()).toEqual([1, 4, 4]);
  });

  describe('with a spread constraint', () => {
    function spreadScene() {
      const contents = contentsOf(['a', 'b'].map((zone) => node(zone, { cpu: '10' }, { labels: { zone } })));
      const state = contents.state!.value;
      const spread = [{ topologyKey: 'zone', maxSkew: 1, labelSelector: { matchLabels: { app: 'web' } } }];
      const labels = { app: 'web', [RESERVATION_LABEL]: 'r' };
      const podSet = prepared(template({ cpu: 1 }, { topologySpreadConstraints: spread }, { labels }));
      const workload = { spec: { containers: [] } };
      const own = {
        matcher: new PodMatcher({ id: 'r', workload, selector: null, atGrant: null }, [podSet]),
        index: 0,
      };
      const reserved: ReservedPods[] = [
        { podSet, count: 10, nodes: nodesToAssume(contents, podSet, 10), own },
      ];
      const assumed = new AssumedPods(state);
      const freeCpus = () =>
        ['a', 'b'].map(
          (zone) =>
            fit(contents, prepared(template({ cpu: 1 }, { nodeSelector: { zone } })), { reserved, assumed })
              .replicas,
        );
      const bind = (name: string, count: number, labels: Record<string, string>) =>
        state.assume(podOf(pod(name, { cpu: '1' }, { metadata: { labels } })), state.slotFor(name), count);
      expect(freeCpus()).toEqual([5, 5]);
      return { reserved, labels, bind, freeCpus };
    }

    it('give up the places that their bound pods have taken', () => {
      const { reserved, labels, bind, freeCpus } = spreadScene();
      bind('a', 3, labels);
      bind('b', 2, labels);
      reserved[0] = { ...reserved[0]!, count: 5 };
      expect(freeCpus()).toEqual([5, 5]);
    });

    it('move when other pods that the constraint counts make their nodes too skewed', () => {
      const { bind, freeCpus } = spreadScene();
      bind('a', 4, { app: 'web' });
      expect(freeCpus()).toEqual([3, 3]);
    });
  });

  it('are assumed a few at a time to the same end, also if the cluster changes in between', () => {
    const { contents, state, reserved, assumed, freeCpus } = scene();
    reserved.push({ ...ofCpu(1), nodes: [['c', 1]] });
    const steps = () => assumed.prepare(reserved, admissionIn(contents, {}), new Scratch());
    expect([[...steps()].length, [...steps()].length]).toEqual([2, 0]);
    state.addNode(nodeInfoOf(node('a', {}, { unschedulable: true })));
    state.addNode(nodeInfoOf(node('c', {}, { unschedulable: true })));
    const interrupted = steps();
    expect(interrupted.next().done).toBe(false);
    state.addNode(nodeInfoOf(node('a')));
    finish(interrupted);
    expect(freeCpus().reduce((sum, cpus) => sum! + cpus!)).toBe(1);
  });

  it('leave the count unknown, not too high, when more have lost their nodes than can be moved in good time', () => {
    const contents = contentsOf(Array.from({ length: 5000 }, (_, index) => node(`n${index}`)));
    const reserved = Array.from({ length: 401 }, (): ReservedPods => ({ ...ofCpu(1), nodes: [['gone', 1]] }));
    const { replicas, reasons } = fit(contents, ofCpu(2).podSet, { reserved });
    expect([replicas, reasons]).toEqual([undefined, [expect.stringContaining('lost their nodes')]]);
  });
});

import { describe, expect, it } from 'vitest';
import { contentsOf, observedList, prepared, template } from '../../../test/builders/workloads.js';
import { node, pod } from '../../../test/builders/objects.js';
import type { HyperNode, HyperNodeMember } from '../kubernetes/objects.js';
import * as figures from './group-figures.js';
import type { ClusterContents } from '../cluster/cluster-contents.js';
import type { ReservedPods } from '../reservations/reserved-pods.js';
import type { PodSet } from '../workload/pod-set.js';
import { ClusterFitter } from './cluster-fitter.js';
import { checkHierarchy } from './hierarchy.js';

const fitInGroup = (
  contents: ClusterContents,
  defined: HyperNode[],
  { workload, nodeGroup }: { workload: PodSet; nodeGroup?: string },
  reserved: ReservedPods[] = [],
) =>
  new ClusterFitter().fit({ contents, defined, reserved }, { workload: { podSets: [workload] }, nodeGroup });
const counted = ({ items }: figures.GroupListing) => ({
  items: items.map((item) => (Array.from(item.prepare?.() ?? []), item.count())),
});
const listGroups = (...input: Parameters<typeof figures.listGroups>) => counted(figures.listGroups(...input));
const listByLabel = (...input: Parameters<typeof figures.listByLabel>) =>
  counted(figures.listByLabel(...input));

const named = (name: string, type = 'Node') => ({ type, selector: { exactMatch: { name } } });
const like = (pattern: string, type = 'Node') => ({ type, selector: { regexMatch: { pattern } } });
const inRack = (rack: string) => ({ type: 'Node', selector: { labelMatch: { matchLabels: { rack } } } });
const inner = (name: string) => named(name, 'HyperNode');
const group = (name: string, ...members: HyperNodeMember[]) => ({
  metadata: { name },
  spec: { tier: 1, members },
});

const nodes = ['a', 'b'].flatMap((rack) =>
  Array.from({ length: 8 }, (_, index) =>
    node(`${rack}-${index}`, {}, { labels: { rack }, ready: index > 0 }),
  ),
);
const contents = contentsOf([...nodes, node('spare')], [pod('a-1', { cpu: '3' })]);
const groups = [
  group('rack-a', like('^a-')),
  group('rack-b', inRack('b')),
  group('spine', inner('rack-a'), inner('rack-b')),
  group('overlap', inner('spine'), like('^rack-', 'HyperNode'), named('a-1'), named('spare')),
  group('ghost', named('gone')),
  group('single', named('spare')),
];

describe('counting', () => {
  it('counts the nodes that exist, each once, through all nesting', () => {
    const counts = listGroups(contents, groups).items.map((each) => [
      each.name,
      each.nodeCount,
      each.readyNodeCount,
    ]);
    expect(counts).toEqual([
      ['ghost', 0, 0],
      ['overlap', 17, 15],
      ['rack-a', 8, 7],
      ['rack-b', 8, 7],
      ['single', 1, 1],
      ['spine', 16, 14],
    ]);
  });

  it('sums the resources of each group', () => {
    expect(listGroups(contents, groups.slice(0, 1)).items[0]?.resources?.cpu).toEqual({
      total: '32000m',
      allocatable: '32000m',
      requested: '3000m',
      available: '29000m',
      schedulable: '25000m',
      untainted: '25000m',
    });
  });

  it('gives the same figures by label', () => {
    const { items } = listByLabel(contents, 'rack');
    expect(items.map(({ name, nodeCount }) => [name, nodeCount])).toEqual([
      ['<none>', 1],
      ['a', 8],
      ['b', 8],
    ]);
    expect(items[1]?.resources).toEqual(listGroups(contents, groups.slice(0, 1)).items[0]?.resources);
  });

  it('counts nodes newer than the last good pod list, without claiming that they have no resources', () => {
    const later = { ...contents, nodes: contentsOf([node('gone')]).nodes };
    expect(listGroups(later, [group('new', named('gone'))]).items).toEqual([
      { name: 'new', tier: 1, source: 'hub', nodeCount: 1, readyNodeCount: 1 },
    ]);
  });

  it('gives no count before the first node list', () => {
    expect(listGroups({ errors: {} }, groups.slice(0, 1)).items).toEqual([
      { name: 'rack-a', tier: 1, source: 'hub' },
    ]);
  });

  it("gives an error and no count for a cluster's own broken HyperNode, and for those that hold it", () => {
    const broken = {
      ...contents,
      hyperNodes: observedList([group('bad', like('(')), group('top', inner('bad'))]),
    };
    for (const item of listGroups(broken, []).items) {
      expect(item.error).toContain('node group bad: members[0].selector.regexMatch.pattern');
      expect(item.nodeCount).toBeUndefined();
    }
    expect(
      fitInGroup(broken, [], { workload: prepared(template()), nodeGroup: 'top' }).replicas,
    ).toBeUndefined();
  });

  it('matches a pattern that makes a backtracking engine hang', () => {
    const long = contentsOf([node(`${'a'.repeat(200)}b`), node('aa')]);
    expect(listGroups(long, [group('slow', like('^(a+)+$'))]).items[0]?.nodeCount).toBe(1);
  });
});

it.each([
  [[group('a', inner('b')), group('b', inner('a'))], 'cycle: a -> b -> a'],
  [[group('a', inner('a'))], 'cycle: a -> a'],
  [[group('a', like('(?=x)'))], 'not an RE2 pattern'],
  [[group('a', like('x'.repeat(257)))], '1 to 256 characters'],
  [[group('a', like('x{999}y{999}'))], 'more than 1000 instructions'],
  [[group('a', { type: 'Node', selector: {} })], 'exactly one of'],
  [Array.from({ length: 17 }, (_, index) => group(`g${index}`, inner(`g${index - 1}`))), 'more than 16 deep'],
])('refuses bad definitions %#', (definitions, message) => {
  expect(() => checkHierarchy(definitions)).toThrow(message);
});

describe('fit in a group', () => {
  const workload = prepared(template({ cpu: 2 }));

  it.each([
    ['rack-a', 12],
    ['rack-b', 14],
    ['overlap', 28],
    ['single', 2],
    ['ghost', 0],
  ])('counts in %s, and its affinity pins the workload to the same nodes', (nodeGroup, expected) => {
    const { replicas, nodeAffinity } = fitInGroup(contents, groups, { workload, nodeGroup });
    const pinned = prepared(template({ cpu: 2 }, { affinity: { nodeAffinity } }));
    expect(replicas).toBe(expected);
    expect(fitInGroup(contents, [], { workload: pinned }).replicas).toBe(expected);
  });

  it('takes room reserved in one group from that group alone', () => {
    const reserved = [{ podSet: workload, nodeGroup: 'rack-a', count: 5 }];
    const count = (nodeGroup?: string) =>
      fitInGroup(contents, groups, { workload, nodeGroup }, reserved).replicas;
    expect([count('rack-a'), count('rack-b'), count()]).toEqual([7, 14, 23]);
  });
});

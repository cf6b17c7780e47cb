import { expect, it } from 'vitest';
import { node, pod } from '../../../test/builders/objects.js';
import { DEFAULT_GRADES, fragmentationOf, parseGrades } from './fragmentation.js';
import { contentsOf } from '../../../test/builders/workloads.js';

const state = contentsOf(
  [
    node('cpu-rich', { cpu: '64', memory: '8Gi' }),
    node('busy', { cpu: '8', memory: '64Gi', 'nvidia.com/gpu': '8' }),
    node('cordoned', { cpu: '128', memory: '1Ti' }, { unschedulable: true }),
    node('virtual', { cpu: '10k', 'example.com/made-up': '1' }, { labels: { type: 'virtual-kubelet' } }),
  ],
  [pod('busy', { cpu: '4', 'nvidia.com/gpu': '5' })],
).state!.value;
const resources = ['cpu', 'example.com/made-up', 'memory', 'nvidia.com/gpu', 'pods'];

it('finds the most that is free on one real node', () => {
  const { largestAvailable, largestSchedulable } = fragmentationOf(
    state,
    resources,
    parseGrades(DEFAULT_GRADES),
  );
  expect(largestAvailable).toEqual({
    cpu: '128000m',
    memory: String(2 ** 40),
    'nvidia.com/gpu': '3',
    pods: '110',
  });
  expect(largestSchedulable).toMatchObject({ cpu: '64000m', memory: String(64 * 2 ** 30) });
});

it('counts each node in the lower of its CPU and memory grades', () => {
  const { grades } = fragmentationOf(state, resources, parseGrades(DEFAULT_GRADES));
  expect(grades.map(({ nodeCount }) => nodeCount)).toEqual([0, 1, 0, 1, 0, 0, 0, 0, 1]);
  expect(grades.map(({ schedulableNodeCount }) => schedulableNodeCount)).toEqual([0, 1, 0, 1, 0, 0, 0, 0, 0]);
});

it.each([
  ['1:1Gi', 'first grade must be 0:0'],
  ['0:0,2:8Gi,4:8Gi', 'grade 2 must have more'],
  ['0:0,2', 'CPU:MEMORY'],
  ['0:0,2:8GB', 'not a quantity'],
])('refuses the grades %s', (text, message) => {
  expect(() => parseGrades(text)).toThrow(message);
});

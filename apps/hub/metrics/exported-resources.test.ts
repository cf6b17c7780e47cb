import { expect, it } from 'vitest';
import type { ClusterFigures } from '#domain/summary/resource-figures.js';
import { exportedResources, resourceLabels } from './exported-resources.js';

function clusterWith(name: string, resources: string[]) {
  const figures = Object.fromEntries(resources.map((resource) => [resource, {} as ClusterFigures]));
  return { name, resources: () => figures };
}

it('cuts down only the clusters with the most resources, and keeps their CPU and memory', async () => {
  const many = Array.from({ length: 200 }, (_, index) => `a.example.com/device-${index}`);
  const fleet = [clusterWith('odd', [...many, 'cpu', 'memory']), clusterWith('usual', many.slice(0, 12))];
  const [odd, usual] = await exportedResources(fleet, 27_000);
  expect([usual!.resources.length, usual!.omittedResources]).toEqual([12, 0]);
  expect(odd!.resources.slice(0, 2).map(([name]) => name)).toEqual(['cpu', 'memory']);
  expect([odd!.resources.length, odd!.omittedResources]).toEqual([17, 185]);
  expect((await exportedResources(fleet)).map((each) => each.omittedResources)).toEqual([0, 0]);
});

it('keeps names apart that differ only in a lone surrogate, and escapes as Prometheus does', () => {
  const names = ['a\ud800', 'a\ud801', 'a\\ud800', 'a\ufffd'];
  expect(new Set(names.map((name) => Buffer.from(resourceLabels(name)).toString())).size).toBe(4);
  expect(resourceLabels('a"\\\n😀')).toBe(',resource="a\\"\\\\\\n😀",unit="integer"');
});

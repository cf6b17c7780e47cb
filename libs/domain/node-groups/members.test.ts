import { expect, it } from 'vitest';
import { node } from '../../../test/builders/objects.js';
import { contentsOf } from '../../../test/builders/workloads.js';
import type { HyperNode, HyperNodeMember } from '../kubernetes/objects.js';
import { Hierarchy } from './hierarchy.js';
import { asVolcanoReadsIt } from './members.js';

const { nodes } = contentsOf([node('a', {}, { labels: { rack: '1' } }), node('b')]).state!.value;
const group = (name: string, ...members: HyperNodeMember[]): HyperNode => ({
  metadata: { name },
  spec: { members },
});
const leaf = group('leaf', { type: 'Node', selector: { exactMatch: { name: 'b' } } });

function sizeOf(definition: HyperNode) {
  const hierarchy = new Hierarchy([leaf, definition]);
  return hierarchy.nodesOf(hierarchy.groups.get('top')!, nodes).length;
}

it.each<[HyperNodeMember, number, number]>([
  [{ type: 'Node', selector: { labelMatch: {} } }, 2, 0],
  [{ type: 'Node', selector: { labelMatch: { matchLabels: {}, matchExpressions: [] } } }, 2, 0],
  [{ type: 'Node', selector: { labelMatch: { matchLabels: { rack: '1' } } } }, 1, 1],
  [{ type: 'Node', selector: { regexMatch: { pattern: '.' } } }, 2, 2],
  [{ type: 'HyperNode', selector: { regexMatch: { pattern: 'le' } } }, 1, 0],
  [{ type: 'HyperNode', selector: { exactMatch: { name: 'leaf' } } }, 1, 1],
])('%j selects %i nodes for the hub and %i for Volcano', (member, forHub, forVolcano) => {
  const top = group('top', member);
  expect([sizeOf(top), sizeOf(asVolcanoReadsIt(top))]).toEqual([forHub, forVolcano]);
});

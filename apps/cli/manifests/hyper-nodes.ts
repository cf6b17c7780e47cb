import { z } from 'zod';
import { nodeGroupName, nodeGroupSpecSchema, type ParsedNodeGroupSpec } from '#contracts/node-group.js';
import { parsedBy, text } from '#contracts/scalars.js';
import { checkHierarchy } from '#domain/node-groups/hierarchy.js';
import { checkMembers, isIgnoredByVolcano } from '#domain/node-groups/members.js';
import { finish } from '#domain/steps.js';
import { warn } from '../output/terminal.js';
import { parsedDocument } from './parsed-document.js';
import type { Manifest } from './read.js';

const hyperNode = z.object({
  metadata: z.object({ name: text.pipe(nodeGroupName) }),
  spec: nodeGroupSpecSchema.transform(
    parsedBy((spec) => {
      finish(checkMembers(spec.members));
      return spec;
    }),
  ),
});

/** Lowest tier first. */
export function hyperNodesIn(
  found: { file: string; manifest: Manifest }[],
): (ParsedNodeGroupSpec & { name: string })[] {
  const groups = found.map(({ file, manifest }) => parsedDocument(hyperNode, 'HyperNode', file, manifest));
  for (const { metadata, spec } of groups) {
    const index = spec.members.findIndex(isIgnoredByVolcano);
    if (index >= 0)
      warn(`HyperNode ${metadata.name}: members[${index}] counts in the hub, but Volcano would ignore it`);
  }
  checkHierarchy(groups);
  return groups
    .map(({ metadata, spec }) => ({ name: metadata.name, ...spec }))
    .sort((a, b) => a.tier - b.tier);
}

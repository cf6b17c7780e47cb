import { z } from 'zod';
import { nodeGroupName, nodeGroupSpecSchema, type ParsedNodeGroupSpec } from '#contracts/node-group.js';
import { describeFieldErrors, fieldErrors } from '#contracts/problem.js';
import { parsedBy, text } from '#contracts/scalars.js';
import { checkHierarchy } from '#domain/node-groups/hierarchy.js';
import { checkMembers, isIgnoredByVolcano } from '#domain/node-groups/members.js';
import { finish } from '#domain/steps.js';
import { warn } from '../output/terminal.js';
import { fileLabel, readManifests } from './read.js';

const hyperNode = z.object({
  metadata: z.object({ name: text.pipe(nodeGroupName) }),
  spec: nodeGroupSpecSchema.transform(
    parsedBy((spec) => {
      finish(checkMembers(spec.members));
      return spec;
    }),
  ),
});

/** Every HyperNode in the files, lowest tier first. All are checked before any is returned. */
export async function readHyperNodes(
  files: string[],
): Promise<{ metadata: { name: string }; spec: ParsedNodeGroupSpec }[]> {
  const found = await readManifests(files);
  const groups = found
    .filter(({ manifest }) => manifest.kind === 'HyperNode')
    .map(({ file, manifest }) => {
      const { data, error } = hyperNode.safeParse(manifest);
      if (data) return data;
      const name =
        text.safeParse((manifest.metadata as { name?: unknown } | null)?.name).data ?? 'without a name';
      throw new Error(`${file}: HyperNode ${name}: ${describeFieldErrors(fieldErrors(error))}`);
    });

  const others = new Set(
    found.map(({ manifest: { kind } }) => (typeof kind === 'string' ? kind : 'no kind')),
  );
  others.delete('HyperNode');
  const kinds = [...others].join(', ');
  if (groups.length === 0) {
    throw new Error(
      `${files.map(fileLabel).join(', ')}: no HyperNode to apply${kinds && ` (found ${kinds})`}`,
    );
  }
  if (kinds) warn(`only HyperNodes are applied; passed over: ${kinds}`);
  for (const { metadata, spec } of groups) {
    const index = spec.members.findIndex(isIgnoredByVolcano);
    if (index >= 0)
      warn(`HyperNode ${metadata.name}: members[${index}] counts in the hub, but Volcano would ignore it`);
  }
  checkHierarchy(groups);
  return groups.sort((a, b) => a.spec.tier - b.spec.tier);
}

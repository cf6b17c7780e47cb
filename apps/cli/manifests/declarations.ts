import type { ApplyRequest } from '#contracts/apply.js';
import { warn } from '../output/terminal.js';
import { clusterIn, isClusterDocument } from './cluster-documents.js';
import { hyperNodesIn } from './hyper-nodes.js';
import { fileLabel, type Manifest, readManifests } from './read.js';

/** The clusters and node groups in the files. Beside node groups alone, other kinds are passed over, as in a chart's output. */
export async function readDeclarations(
  files: string[],
): Promise<Required<Pick<ApplyRequest, 'clusters' | 'nodeGroups'>>> {
  const found = await readManifests(files);
  const isGroup = ({ kind }: Manifest): boolean => kind === 'HyperNode';
  const clusters = found.flatMap(({ file, manifest }) =>
    isClusterDocument(manifest) && !isGroup(manifest) ? clusterIn(file, manifest) : [],
  );
  const groups = hyperNodesIn(found.filter(({ manifest }) => isGroup(manifest)));
  // Of several with one name, the last counts.
  const nodeGroups = [...new Map(groups.map((group) => [group.name, group])).values()];

  const others = found.filter(({ manifest }) => !isGroup(manifest) && !isClusterDocument(manifest));
  const kinds = [...new Set(others.map(({ manifest }) => kindOf(manifest)))].join(', ');
  const label = files.map(fileLabel).join(', ');
  if (clusters.length + nodeGroups.length === 0)
    throw new Error(`${label}: no Cluster and no HyperNode to apply${kinds && ` (found ${kinds})`}`);
  if (kinds && clusters.length > 0)
    throw new Error(
      `${label}: beside a Cluster, every document must be a Cluster or a HyperNode (found ${kinds})`,
    );
  if (kinds) warn(`only HyperNodes are applied; passed over: ${kinds}`);
  return { clusters, nodeGroups };
}

function kindOf({ apiVersion, kind }: Manifest): string {
  if (kind === 'Cluster') return `the Cluster of ${String(apiVersion)}`;
  return typeof kind === 'string' ? kind : 'no kind';
}

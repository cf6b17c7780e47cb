import { canonicalItems } from '../snapshot/canonical-items.js';
import type { Chain, Inbox } from '../snapshot/inbox.js';
import {
  buildNodeColumns,
  type NodeColumns,
  READY,
  type UsageColumns,
  VIRTUAL,
} from '../cluster/node-columns.js';
import { NodeSet } from '../cluster/node-set.js';
import { NodeTable } from '../cluster/node-table.js';
import { clusterFigures } from './resource-figures.js';
import {
  mergePieces,
  OPTIONAL_SECTIONS,
  type OptionalSectionName,
  type SectionItems,
  type SectionName,
  type SectionDelta,
} from '../snapshot/sections.js';
import type { Figures } from './summary.js';
import { buildUsage } from '../cluster/usage-columns.js';

export interface StoredPiece {
  section: SectionName;
  version: number;
  piece: SectionDelta<SectionItems[SectionName]>;
}

export type Parts = { nodes?: NodeColumns; tableNodes?: NodeColumns; usage?: UsageColumns } & {
  [Name in OptionalSectionName]?: SectionItems[Name][];
};

export interface Backlog {
  inbox: Inbox;
  /** The inbox version that the stored summary stands for. */
  summarisedVersion: number;
  /** Of the sections that have changed since, in order of version. */
  pieces: StoredPiece[];
  /** The stored summary's node list. Needed when the pods have changed and the nodes have not. */
  knownNodes?: NodeColumns;
}

/** Works out the figures and parts that the inbox has changed, and no others. */
export function summarise(backlog: Backlog): { figures: Figures; parts: Parts } {
  const { inbox, summarisedVersion, pieces } = backlog;
  const { held, pair } = inbox;
  const hasChanged = (name: SectionName): boolean => (inbox.changed[name] ?? 0) > summarisedVersion;
  const figures: Figures = {};
  const parts: Parts = {};

  if (held.nodes && hasChanged('nodes')) {
    parts.nodes = buildNodeColumns(itemsOf(pieces, 'nodes', held.nodes));
    const { flags } = parts.nodes;
    const count = (flag: number): number => flags.filter((each) => each & flag).length;
    figures.nodeCounts = { all: flags.length, ready: count(READY), virtual: count(VIRTUAL) };
  }

  if (pair && hasChanged('pods')) {
    const latest = pair.nodes.last === held.nodes?.last ? (parts.nodes ?? backlog.knownNodes) : undefined;
    const nodes = latest ?? buildNodeColumns(itemsOf(pieces, 'nodes', pair.nodes));
    const { columns, pending } = buildUsage(nodes.names, itemsOf(pieces, 'pods', pair.pods), pair.rule);
    figures.resources = clusterFigures(new NodeTable(new NodeSet(nodes), columns), pending);
    parts.tableNodes = nodes;
    parts.usage = columns;
  }

  for (const name of OPTIONAL_SECTIONS) {
    const chain = held[name];
    if (!chain || !hasChanged(name)) continue;
    parts[name] = canonicalItems(name, itemsOf(pieces, name, chain)) as never[];
  }
  return { figures, parts };
}

function itemsOf<Name extends SectionName>(
  pieces: StoredPiece[],
  name: Name,
  chain: Chain,
): SectionItems[Name][] {
  const links = pieces.filter(
    ({ section, version }) => section === name && version >= chain.first && version <= chain.last,
  );
  // Carrying on would make a full cluster look free.
  if (links[0]?.version !== chain.first || links.at(-1)?.version !== chain.last) {
    throw new Error(`the inbox lacks pieces of the ${name} section`);
  }
  return mergePieces(links.map(({ piece }) => piece as SectionDelta<SectionItems[Name]>));
}

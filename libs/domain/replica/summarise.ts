import { READY, VIRTUAL } from '../cluster/node-info.js';
import { OPTIONAL_SECTIONS } from '../snapshot/sections.js';
import { STORED_FIGURES } from '../summary/resource-figures.js';
import type { Figures } from '../summary/summary.js';
import type { ClusterReplica } from './cluster-replica.js';

/** The figures of a worker's replica, and a text that is equal for equal contents. It costs what has changed. */
export function summarise(replica: ClusterReplica): { figures: Figures; fingerprint: string } {
  const { nodes, stateView, nodesView } = replica;
  const sums = stateView?.ledger!.settle();
  const unlisted = sums?.unlisted() ?? [];
  return {
    figures: {
      nodeCounts: nodes && { all: nodes.size, ready: nodes.count(READY), virtual: nodes.count(VIRTUAL) },
      resources: sums?.figures(STORED_FIGURES),
      unlistedResources:
        unlisted.length > 0 ? { count: unlisted.length, examples: unlisted.slice(0, 3) } : undefined,
    },
    fingerprint: [
      nodesView?.ledger!.nodesFingerprint,
      stateView?.ledger!.nodesFingerprint,
      stateView?.ledger!.podsFingerprint,
      ...OPTIONAL_SECTIONS.map((name) => replica.listView(name)?.fingerprint),
    ].join(),
  };
}

/** A stored one ends before the sections that were added since. */
export function isSameFingerprint(stored: string, fingerprint: string): boolean {
  return stored.padEnd(fingerprint.length, ',') === fingerprint;
}

import type { ClusterState } from '../cluster/cluster-state.js';
import type { NodeSet } from '../cluster/node-set.js';
import type { ObjectList } from '../cluster/object-list.js';
import { type ClusterLogs, continues, DamagedLog, type SectionLog } from '../snapshot/delta-log.js';
import { OPTIONAL_SECTIONS, type OptionalSectionName, type SectionItems } from '../snapshot/sections.js';
import type { DeltaLine } from '../snapshot/stored-delta.js';
import { ListView, StateView, type View } from './views.js';

/** The deltas of a log from version `from` on. Versions count a cluster's snapshots, so a log has gaps. */
export type LogRange = SectionLog & {
  from: number;
  /** Of their JSON. Absent for a log that format 1 began. */
  size?: number;
};

/** `state` is the last consistent snapshot. `nodes` is there only while the last good node list is a later one. */
type ViewName = 'state' | 'nodes' | OptionalSectionName;

interface Followed {
  view: View;
  logs: SectionLog[];
  /** What else the view depends on. */
  variant: string;
}

/** How to bring a replica up to some logs. */
export interface CatchUp {
  /** What has to be read from the database. */
  ranges: LogRange[];
  /** The size of the JSON in those ranges, as far as it is known. */
  bytes: number;
  /** The share of that which is applied to views that are in use, and so has to be applied without a pause. */
  bytesInPlace: number;
  /**
   * Reads the ranges, and throws DamagedLog if it cannot. Until the function that it gives is called, the replica
   * stays as it was. `pause` is awaited between short steps.
   */
  prepare(
    linesOf: (range: LogRange) => AsyncIterable<DeltaLine>,
    pause?: () => Promise<void> | undefined,
  ): Promise<() => void>;
}

/** One process's copy of a cluster's contents. Workers and api processes each keep theirs by the same delta logs. */
export class ClusterReplica {
  private views = new Map<ViewName, Followed>();

  /** A worker's replica also keeps the figures and fingerprints. */
  constructor(private readonly role: 'worker' | 'api') {}

  /** The size of the JSON that it was built from. */
  get storedBytes(): number {
    return sizeOf([...this.views.values()].flatMap(({ logs }) => logs));
  }

  get stateView(): StateView | undefined {
    return this.views.get('state')?.view as StateView | undefined;
  }

  get nodesView(): StateView | undefined {
    return (this.views.get('nodes')?.view as StateView | undefined) ?? this.stateView;
  }

  listView(name: OptionalSectionName): ListView | undefined {
    return this.views.get(name)?.view as ListView | undefined;
  }

  get state(): ClusterState | undefined {
    return this.stateView?.state;
  }

  get nodes(): NodeSet | undefined {
    return this.nodesView?.state.nodes;
  }

  list<Name extends OptionalSectionName>(name: Name): ObjectList<SectionItems[Name]> | undefined {
    return this.listView(name)?.list as ObjectList<SectionItems[Name]> | undefined;
  }

  /**
   * A view whose logs have only grown takes the new deltas in place. Any other is built anew beside the old one, as is
   * one whose new deltas would take `bytesInPlace` past the limit.
   */
  catchUp(target: ClusterLogs, maxBytesInPlace = Infinity): CatchUp {
    const next = new Map<ViewName, Followed>();
    const reads: { view: View; range: LogRange; isInUse: boolean }[] = [];
    let [bytes, bytesInPlace] = [0, 0];

    for (const [name, { logs, variant, create }] of this.wantedViews(target)) {
      const known = this.views.get(name);
      const hasGrown =
        known?.variant === variant && logs.every((log, index) => continues(log, known.logs[index]!));
      const growth = hasGrown ? sizeOf(logs) - sizeOf(known.logs) : Infinity;
      const isInUse = hasGrown && bytesInPlace + growth <= maxBytesInPlace;
      const view = isInUse ? known.view : create();
      bytes += isInUse ? growth : sizeOf(logs);
      if (isInUse) bytesInPlace += growth;
      next.set(name, { view, logs, variant });
      logs.forEach((log, index) => {
        const from = isInUse ? known.logs[index]!.last + 1 : log.first;
        const size =
          log.startedAt === undefined
            ? undefined
            : sizeOf([log]) - (isInUse ? sizeOf([known.logs[index]!]) : 0);
        if (from <= log.last) reads.push({ view, range: { ...log, from, size }, isInUse });
      });
    }

    return {
      ranges: reads.map(({ range }) => range),
      bytes,
      bytesInPlace,
      prepare: async (linesOf, pause) => {
        const changes: (() => void)[] = [];
        for (const { view, range, isInUse } of reads) {
          try {
            for await (const line of linesOf(range)) {
              const change = view.read(range, line);
              if (isInUse) changes.push(change);
              else change();
              await pause?.();
            }
          } catch (error) {
            throw new DamagedLog(range, error);
          }
        }
        for (const view of new Set(reads.filter(({ isInUse }) => !isInUse).map(({ view }) => view))) {
          for (const steps = view.warmUp?.(); steps?.next().done === false;) await pause?.();
        }
        return () => {
          for (const change of changes) change();
          this.views = next;
        };
      },
    };
  }

  private wantedViews({
    held,
    pair,
  }: ClusterLogs): Map<ViewName, Omit<Followed, 'view'> & { create: () => View }> {
    const isWorker = this.role === 'worker';
    const wanted: ReturnType<ClusterReplica['wantedViews']> = new Map();
    if (pair) {
      wanted.set('state', {
        logs: [
          { ...pair.nodes, section: 'nodes' },
          { ...pair.pods, section: 'pods' },
        ],
        variant: pair.rule,
        create: () => new StateView(pair.rule, isWorker),
      });
    }
    if (held.nodes && held.nodes.last !== pair?.nodes.last) {
      const create = (): View => new StateView('per-container', isWorker);
      wanted.set('nodes', { logs: [{ ...held.nodes, section: 'nodes' }], variant: '', create });
    }
    for (const section of OPTIONAL_SECTIONS) {
      const log = held[section];
      if (log)
        wanted.set(section, {
          logs: [{ ...log, section }],
          variant: '',
          create: () => new ListView(section, isWorker),
        });
    }
    return wanted;
  }
}

function sizeOf(logs: SectionLog[]): number {
  return logs.reduce((sum, { bytes = 0 }) => sum + bytes, 0);
}

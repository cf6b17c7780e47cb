import type { ResizeRule } from '../kubernetes/pod-requests.js';
import type { Capability } from './capabilities.js';
import { SECTIONS, type SectionName } from './sections.js';

/** A section's content as it is stored: the whole section at inbox version `first`, then its deltas up to `last`. */
export interface DeltaLog {
  first: number;
  last: number;
  /** When the whole section arrived. It tells logs apart where a restored database gives out a version again. */
  startedAt?: number;
  /** The size of the JSON from `first` to `last`. */
  bytes?: number;
  /** What the sender of the pods could report. */
  capabilities?: Capability[];
}

/** The logs that make up a cluster. Its keys are stored data, and keep the names that format 1 gave them. */
export interface ClusterLogs {
  /** The last good content of each section. */
  held: Partial<Record<SectionName, DeltaLog>>;
  /** The last consistent snapshot: the latest whose nodes and pods were both good. */
  pair?: { nodes: DeltaLog; pods: DeltaLog; rule: ResizeRule };
}

export type SectionLog = DeltaLog & { section: SectionName };

/** A stored log that cannot be read. Only the whole section from the agent mends that. */
export class DamagedLog extends Error {
  constructor(
    readonly log: SectionLog,
    cause: unknown,
  ) {
    super(`the stored ${log.section} section is damaged: ${(cause as Error).message}`, { cause });
  }
}

/** For each section, the `first` of a log that was found damaged. */
export type Damage = Partial<Record<SectionName, number>>;

export function logOf({ first, last, startedAt, bytes, capabilities }: DeltaLog): DeltaLog {
  return { first, last, startedAt, bytes, capabilities };
}

/** The logs alone, without the ages and digests that an inbox keeps beside them. */
export function logsOf({ held, pair }: ClusterLogs): ClusterLogs {
  return {
    held: Object.fromEntries(SECTIONS.flatMap((name) => (held[name] ? [[name, logOf(held[name])]] : []))),
    pair: pair && { nodes: logOf(pair.nodes), pods: logOf(pair.pods), rule: pair.rule },
  };
}

/** Whether two sets of logs stand for the same deltas. Every heartbeat asks, so it builds nothing. */
export function areSameLogs(a: ClusterLogs, b: ClusterLogs): boolean {
  const isSame = (one?: DeltaLog, other?: DeltaLog): boolean =>
    one?.first === other?.first && one?.last === other?.last && one?.startedAt === other?.startedAt;
  return (
    SECTIONS.every((name) => isSame(a.held[name], b.held[name])) &&
    isSame(a.pair?.nodes, b.pair?.nodes) &&
    isSame(a.pair?.pods, b.pair?.pods) &&
    a.pair?.rule === b.pair?.rule
  );
}

/** Every log in use. A stored delta outside them is needed no more. */
export function listLogs({ held, pair }: ClusterLogs): SectionLog[] {
  const logs: SectionLog[] = [];
  for (const section of SECTIONS)
    if (held[section]) logs.push(Object.assign(logOf(held[section]), { section }));
  if (pair) logs.push({ section: 'nodes', ...pair.nodes }, { section: 'pods', ...pair.pods });
  return logs;
}

/** The logs of `before` that a whole section has replaced in `after`. */
export function replacedLogs(before: ClusterLogs, after: ClusterLogs): SectionLog[] {
  const kept = listLogs(after);
  return listLogs(before).filter(
    ({ section, first }) => !kept.some((log) => log.section === section && log.first === first),
  );
}

/** Whether `later` is `earlier`, with more deltas or with none. */
export function continues(later: DeltaLog, earlier: DeltaLog): boolean {
  return later.first === earlier.first && later.startedAt === earlier.startedAt && later.last >= earlier.last;
}

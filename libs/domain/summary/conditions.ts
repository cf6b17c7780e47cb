import { isInFuture } from '../snapshot/clock.js';
import type { Inbox } from '../snapshot/inbox.js';
import type { SectionError } from '../snapshot/sections.js';

export const CONDITION_TYPES = ['Ready', 'NodesCollected', 'PodsCollected'] as const;

export interface Condition {
  type: (typeof CONDITION_TYPES)[number];
  status: 'True' | 'False' | 'Unknown';
  reason: string;
  message: string;
  lastTransitionTime: string;
}

type Finding = Omit<Condition, 'lastTransitionTime'>;

export function conditionsBeforeFirstSnapshot(registeredAt: number): Condition[] {
  return CONDITION_TYPES.map((type) => ({
    type,
    status: 'Unknown',
    reason: 'NoSnapshot',
    message: 'No snapshot has arrived yet.',
    lastTransitionTime: new Date(registeredAt).toISOString(),
  }));
}

/** Messages hold no times or counts, since every change to one is a new revision. */
export function nextConditions(
  before: Condition[],
  inbox: Pick<Inbox, 'health' | 'errors'>,
  silent: boolean,
  now: number,
): Condition[] {
  const findings = [
    readiness(inbox, silent),
    collection('NodesCollected', inbox.errors.nodes),
    collection('PodsCollected', inbox.errors.pods),
  ];
  return findings.map((finding) => {
    const same = before.find(({ type, status }) => type === finding.type && status === finding.status);
    const isKept = same && !isInFuture(Date.parse(same.lastTransitionTime), now);
    return { ...finding, lastTransitionTime: isKept ? same.lastTransitionTime : new Date(now).toISOString() };
  });
}

export function isSilence({ type, status }: Condition): boolean {
  return type === 'Ready' && status === 'Unknown';
}

function readiness({ health }: Pick<Inbox, 'health'>, silent: boolean): Finding {
  if (silent) {
    return {
      type: 'Ready',
      status: 'Unknown',
      reason: 'HeartbeatMissed',
      message: 'Snapshots have stopped arriving.',
    };
  }
  return health.ready
    ? { type: 'Ready', status: 'True', reason: 'ApiServerHealthy', message: 'The API server is healthy.' }
    : {
        type: 'Ready',
        status: 'False',
        reason: 'ApiServerUnhealthy',
        message: 'The API server is not healthy.',
      };
}

function collection(type: Condition['type'], error: SectionError | undefined): Finding {
  return error
    ? { type, status: 'False', reason: error.reason, message: error.message }
    : { type, status: 'True', reason: 'Collected', message: 'The latest snapshot has the full list.' };
}

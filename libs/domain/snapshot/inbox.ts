// What a cluster's snapshots add up to. Each one is folded in as it arrives, so the result is the same however
// many pile up before a worker runs, and a failure never displaces a success.
import { resizeRuleOf } from '../kubernetes/pod-requests.js';
import type { Capability } from './capabilities.js';
import { isInFuture, withTimesMovedBack } from './clock.js';
import { MAX_WARNINGS } from './cut-warnings.js';
import { type ClusterLogs, type Damage, type DeltaLog, logOf } from './delta-log.js';
import { type Health, type HealthRules, reportHealth } from './readiness.js';
import { DISABLED, NOT_REPORTED } from './section-errors.js';
import { type SectionError, type SectionName, SECTIONS } from './sections.js';

interface StoredSection extends DeltaLog {
  /** The sender's name for this content. */
  digest?: string;
  /** How many more bytes of deltas may follow before the sender is asked for the whole section. */
  allowance: number;
  /** What the hub has cut down in this log's items. */
  warnings?: string[];
  observedAt: number;
}

export interface Inbox extends ClusterLogs {
  version: number;
  receivedAt: number;
  /** The latest senders, newest first. There are two during an agent's rolling update. */
  agents: { id: string; sequence: number }[];
  health: Health;
  kubernetesVersion?: { value: string; observedAt: number };
  held: Partial<Record<SectionName, StoredSection>>;
  /** The failures in the latest snapshot. An optional section that is neither reported nor held has no entry. */
  errors: Partial<Record<SectionName, SectionError>>;
  /** What the sender of the latest snapshot has cut down. */
  warnings?: string[];
  pair?: ClusterLogs['pair'] & { observedAt: number };
}

export type SectionArrival =
  | { form: 'failed'; error: SectionError }
  | { form: 'unchanged'; digest: string }
  | { form: 'whole'; digest?: string; bytes: number; warnings?: string[] }
  | { form: 'changes'; base: string; digest: string; bytes: number; warnings?: string[] };

export interface Arrival {
  agent?: { id: string; sequence: number };
  kubernetesVersion?: string;
  healthy?: boolean;
  capabilities?: Capability[];
  /** What the sender and the hub cut down. The hub's own cover only the items that this snapshot carries. */
  warnings?: string[];
  sections: Record<SectionName, SectionArrival>;
}

export type Verdict =
  | { outcome: 'accepted'; inbox: Inbox; store: SectionName[]; dropsLogs: boolean }
  | { outcome: 'ignored' }
  | { outcome: 'resend'; sections: SectionName[] };

const REMEMBERED_AGENTS = 8;
/** A process that starts reads the whole log, so the deltas may grow to twice the whole section and no more. */
const MIN_ALLOWANCE = 32_768;
/** What reading one more row costs, as bytes of JSON. */
const BYTES_PER_DELTA = 256;

export function receive(
  stored: Inbox | undefined,
  arrival: Arrival,
  clock: number,
  rules: HealthRules,
  damage: Damage = {},
): Verdict {
  const { agent, sections } = arrival;
  const agents = stored?.agents ?? [];
  if (agent && agents.some(({ id, sequence }) => id === agent.id && sequence >= agent.sequence)) {
    return { outcome: 'ignored' };
  }

  const before = stored && isInFuture(stored.receivedAt, clock) ? withTimesMovedBack(stored, clock) : stored;
  const version = (before?.version ?? 0) + 1;
  // API processes' clocks differ a little, and ages must not run backwards.
  const now = Math.max(clock, (before?.receivedAt ?? 0) + 1);
  const held = { ...before?.held };
  const errors: Inbox['errors'] = {};
  const resend: SectionName[] = [];
  let dropsLogs = false;

  for (const name of SECTIONS) {
    const section = sections[name];
    if (section.form === 'failed') {
      const { reason } = section.error;
      const isOptional = name !== 'nodes' && name !== 'pods';
      if (isOptional && reason === DISABLED && held[name]) dropsLogs = delete held[name];
      if (!isOptional || reason !== NOT_REPORTED || held[name]) errors[name] = section.error;
      continue;
    }
    const capabilities = name === 'pods' ? arrival.capabilities?.toSorted() : undefined;
    const log = held[name];
    // A log's pods must all come with the same fields, or a missing priority could be either 0 or unknown.
    const canContinue =
      log && damage[name] !== log.first && (log.capabilities?.join() ?? '') === (capabilities?.join() ?? '');
    const next =
      section.form === 'whole'
        ? { ...startLog(section, version), startedAt: now, capabilities }
        : canContinue && continueLog(log, section, version);
    if (next) held[name] = { ...next, observedAt: now };
    else resend.push(name);
  }
  if (resend.length > 0) return { outcome: 'resend', sections: resend };

  const kubernetesVersion = arrival.kubernetesVersion
    ? { value: arrival.kubernetesVersion, observedAt: now }
    : before?.kubernetesVersion;
  const rule = resizeRuleOf(kubernetesVersion?.value);
  const healthy = arrival.healthy ?? SECTIONS.some((name) => sections[name].form !== 'failed');
  const inbox: Inbox = {
    version,
    receivedAt: now,
    agents: agent
      ? [agent, ...agents.filter(({ id }) => id !== agent.id)].slice(0, REMEMBERED_AGENTS)
      : agents,
    health: reportHealth(before, healthy, now, rules),
    kubernetesVersion,
    held,
    errors,
    warnings: arrival.warnings?.length ? arrival.warnings : undefined,
    pair:
      held.nodes && held.pods && !errors.nodes && !errors.pods
        ? { nodes: logOf(held.nodes), pods: logOf(held.pods), rule, observedAt: now }
        : before?.pair,
  };
  const store = SECTIONS.filter((name) => held[name]?.last === version);
  return { outcome: 'accepted', inbox, store, dropsLogs };
}

function startLog(
  { digest, bytes, warnings }: Extract<SectionArrival, { form: 'whole' }>,
  version: number,
): Omit<StoredSection, 'observedAt'> {
  return {
    first: version,
    last: version,
    digest,
    bytes,
    warnings,
    allowance: Math.max(2 * bytes, MIN_ALLOWANCE),
  };
}

/** Undefined if the sender has to start over with the whole section. */
function continueLog(
  log: StoredSection,
  section: Extract<SectionArrival, { form: 'unchanged' | 'changes' }>,
  version: number,
): StoredSection | undefined {
  const { digest } = section;
  if (log.digest === digest) return log;
  if (section.form === 'unchanged' || log.digest !== section.base) return undefined;
  const allowance = log.allowance - section.bytes - BYTES_PER_DELTA;
  const bytes = (log.bytes ?? 0) + section.bytes;
  const warnings = section.warnings
    ? [...new Set([...(log.warnings ?? []), ...section.warnings])].slice(0, MAX_WARNINGS)
    : log.warnings;
  return allowance < 0 ? undefined : { ...log, last: version, digest, allowance, bytes, warnings };
}

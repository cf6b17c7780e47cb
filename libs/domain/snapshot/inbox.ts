// What a cluster's snapshots add up to. Each one is folded in as it arrives, so the result is the same however
// many pile up before a worker runs, and a failure never displaces a success.
import { type ResizeRule, resizeRuleOf } from '../kubernetes/pod-requests.js';
import type { Capability } from './capabilities.js';
import { type Health, type HealthRules, reportHealth } from './readiness.js';
import { OPTIONAL_SECTIONS, type SectionError, type SectionName, SECTIONS } from './sections.js';

/** The stored pieces that make up a section's content: a whole one at version `first`, then changes. */
export interface Chain {
  first: number;
  last: number;
}

interface HeldSection extends Chain {
  digest?: string;
  /** How many more bytes of changes may follow before the sender is asked for the whole section. */
  allowance: number;
  observedAt: number;
}

export interface Inbox {
  version: number;
  receivedAt: number;
  /** The latest senders, newest first. There are two during an agent's rolling update. */
  agents: { id: string; sequence: number }[];
  health: Health;
  kubernetesVersion?: { value: string; observedAt: number };
  /** The last good content of each section. */
  held: Partial<Record<SectionName, HeldSection>>;
  /** The failures in the latest snapshot. */
  errors: Partial<Record<SectionName, SectionError>>;
  /** The last snapshot whose nodes and pods were both good. */
  pair?: { nodes: Chain; pods: Chain; rule: ResizeRule; observedAt: number };
  /** The version at which each section last changed. For `pods`, that is when the pair did. */
  changed: Partial<Record<SectionName, number>>;
}

export type SectionArrival =
  | { form: 'failed'; error: SectionError }
  | { form: 'unchanged'; digest: string }
  | { form: 'whole'; digest?: string; bytes: number }
  | { form: 'changes'; base: string; digest: string; bytes: number };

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
  | { outcome: 'accepted'; inbox: Inbox; store: SectionName[] }
  | { outcome: 'ignored' }
  | { outcome: 'resend'; sections: SectionName[] };

const REMEMBERED_AGENTS = 8;
/** A worker reads a whole chain, so its changes may cost twice the whole section and no more. */
const MIN_ALLOWANCE = 32_768;
const BYTES_PER_PIECE = 2048;

export function receive(
  before: Inbox | undefined,
  arrival: Arrival,
  clock: number,
  rules: HealthRules,
): Verdict {
  const { agent, sections } = arrival;
  const agents = before?.agents ?? [];
  if (agent && agents.some(({ id, sequence }) => id === agent.id && sequence >= agent.sequence)) {
    return { outcome: 'ignored' };
  }

  const version = (before?.version ?? 0) + 1;
  // API processes' clocks differ a little, and ages must not run backwards.
  const now = Math.max(clock, (before?.receivedAt ?? 0) + 1);
  const held = { ...before?.held };
  const changed = { ...before?.changed };
  const errors: Inbox['errors'] = {};
  const store: SectionName[] = [];
  const resend: SectionName[] = [];

  for (const name of SECTIONS) {
    const section = sections[name];
    if (section.form === 'failed') {
      errors[name] = section.error;
      continue;
    }
    const next = advance(held[name], section, version);
    if (!next) {
      resend.push(name);
      continue;
    }
    held[name] = { ...next, observedAt: now };
    if (next.last !== version) continue;
    store.push(name);
    if (name !== 'pods') changed[name] = version;
  }
  if (resend.length > 0) return { outcome: 'resend', sections: resend };

  const kubernetesVersion = arrival.kubernetesVersion
    ? { value: arrival.kubernetesVersion, observedAt: now }
    : before?.kubernetesVersion;

  let pair = before?.pair;
  if (held.nodes && held.pods && !errors.nodes && !errors.pods) {
    const rule = resizeRuleOf(kubernetesVersion?.value);
    if (pair?.nodes.last !== held.nodes.last || pair.pods.last !== held.pods.last || pair.rule !== rule) {
      changed.pods = version;
    }
    pair = { nodes: chainOf(held.nodes), pods: chainOf(held.pods), rule, observedAt: now };
  }

  const healthy = arrival.healthy ?? SECTIONS.some((name) => !errors[name]);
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
    pair,
    changed,
  };
  return { outcome: 'accepted', inbox, store };
}

function advance(
  held: HeldSection | undefined,
  section: Exclude<SectionArrival, { form: 'failed' }>,
  version: number,
): Omit<HeldSection, 'observedAt'> | undefined {
  const { digest } = section;
  if (section.form === 'whole') {
    return { first: version, last: version, digest, allowance: Math.max(2 * section.bytes, MIN_ALLOWANCE) };
  }
  if (held?.digest === digest) return held;
  if (!held || section.form === 'unchanged' || held.digest !== section.base) return undefined;
  const allowance = held.allowance - section.bytes - BYTES_PER_PIECE;
  return allowance < 0 ? undefined : { first: held.first, last: version, digest, allowance };
}

function chainOf({ first, last }: Chain): Chain {
  return { first, last };
}

/** The pieces that the inbox still refers to. All others can be deleted. */
export function liveChains({ held, pair }: Inbox): [SectionName, Chain][] {
  const chains: [SectionName, Chain | undefined][] = [
    ['nodes', held.nodes],
    ['pods', held.pods],
    ['nodes', pair?.nodes],
    ['pods', pair?.pods],
    ...OPTIONAL_SECTIONS.map((name): [SectionName, Chain | undefined] => [name, held[name]]),
  ];
  return chains.filter((entry): entry is [SectionName, Chain] => entry[1] !== undefined);
}

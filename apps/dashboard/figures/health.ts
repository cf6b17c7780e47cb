import type { Cluster } from '#contracts/cluster.js';
import { NODE_COUNT, RESOURCE_PREFIX } from '#domain/summary/properties.js';
import { readableAmount } from '#domain/kubernetes/readable.js';
import { GAUGES, NEARLY_FULL_PERCENT, titleOf, usageOf } from './gauges.js';

export type Tone = 'good' | 'warn' | 'bad' | 'stale' | 'plain';

/** Most severe first. */
const TONES = {
  'Not ready': 'bad',
  Stale: 'stale',
  Full: 'bad',
  'Nearly full': 'warn',
  'No figures': 'plain',
  'Nodes down': 'warn',
  Ready: 'good',
} as const satisfies Record<string, Tone>;

type Status = keyof typeof TONES;
const STATUSES = Object.keys(TONES);

export interface Finding {
  status: Status;
  tone: Tone;
  detail: string;
}

export interface Health {
  status: Status;
  tone: Tone;
  /** 0 is the most severe. */
  rank: number;
  findings: Finding[];
}

export const READY_NODE_COUNT = 'fleetgauge/ready-node-count';

/** The age of the resource figures. Undefined until there are any. */
export function figuresAge({ properties }: Cluster): { observationTime: string; stale: boolean } | undefined {
  return properties[`${RESOURCE_PREFIX}allocatable-cpu`];
}

const assessed = new WeakMap<Cluster, Health>();

export function healthOf(cluster: Cluster): Health {
  let health = assessed.get(cluster);
  if (!health) {
    const findings = [...findingsOf(cluster)]
      .map(([status, detail]) => ({ status, tone: TONES[status], detail }))
      .sort((a, b) => STATUSES.indexOf(a.status) - STATUSES.indexOf(b.status));
    const status = findings[0]?.status ?? 'Ready';
    health = { status, tone: TONES[status], rank: STATUSES.indexOf(status), findings };
    assessed.set(cluster, health);
  }
  return health;
}

function* findingsOf(cluster: Cluster): Generator<[Status, string]> {
  const ready = cluster.conditions.find(({ type }) => type === 'Ready');
  if (ready?.status === 'False') yield ['Not ready', ready.message];

  const age = figuresAge(cluster);
  if (!age || age.stale) yield [age ? 'Stale' : 'No figures', whyNotFresh(cluster)];

  const usages = [...GAUGES, 'pods'].flatMap((resource) => usageOf(cluster.resources, resource) ?? []);
  const exhausted = usages.filter(({ allocatable, schedulable }) => allocatable > 0n && schedulable === 0n);
  const tight = usages.filter(({ percent = 0 }) => percent >= NEARLY_FULL_PERCENT);
  if (exhausted.length + tight.length > 0) {
    const clauses = [
      ...tight.map(({ resource, percent }) => `${titleOf(resource)} ${percent}% requested`),
      ...exhausted.map(({ resource }) => `${titleOf(resource)}: none schedulable`),
      ...usages
        .filter(({ resource, pending }) => resource === 'pods' && pending > 0n)
        .map(
          ({ pending }) => `${readableAmount('pods', pending)} pending ${pending === 1n ? 'pod' : 'pods'}`,
        ),
    ];
    yield [exhausted.length > 0 ? 'Full' : 'Nearly full', clauses.join(' · ')];
  }

  const nodes = Number(cluster.properties[NODE_COUNT]?.value);
  const down = nodes - Number(cluster.properties[READY_NODE_COUNT]?.value);
  if (down > 0) yield ['Nodes down', `${down} of ${nodes} nodes not ready`];
}

function whyNotFresh({ conditions }: Cluster): string {
  const causes = conditions.flatMap(({ type, status, reason, message }) => {
    if (type === 'Ready') return status === 'Unknown' ? [message] : [];
    const section = type === 'NodesCollected' ? 'nodes' : 'pods';
    return status === 'False' ? [`Cannot list ${section} (${reason}): ${message}`] : [];
  });
  return (
    causes.join(' ') || 'The hub has processed no recent snapshot. Check the agent, and the hub’s workers.'
  );
}

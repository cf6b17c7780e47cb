import type { Cluster } from '#contracts/cluster.js';
import { percentage } from '#domain/kubernetes/readable.js';
import { NODE_COUNT, RESOURCE_PREFIX } from '#domain/summary/properties.js';
import { amountIn, GAUGES, NEARLY_FULL_PERCENT, titleOf, type Usage, usageOf } from './gauges.js';
import { amountText, counted, grouped } from './words.js';

export type Tone = 'good' | 'warn' | 'bad' | 'stale' | 'plain';

/** What can be wrong with a cluster, the most severe first. */
const KINDS = {
  unhealthy: ['Not ready', 'bad'],
  empty: ['No nodes', 'bad'],
  downAndOut: ['Nodes down', 'bad'],
  cordoned: ['Cordoned', 'bad'],
  silent: ['Stale', 'stale'],
  unobserved: ['No figures', 'plain'],
  stale: ['Stale', 'stale'],
  full: ['Full', 'bad'],
  reserved: ['Reserved', 'warn'],
  tainted: ['Tainted', 'warn'],
  nearlyFull: ['Nearly full', 'warn'],
  down: ['Nodes down', 'warn'],
  pending: ['Pods pending', 'warn'],
  none: ['Ready', 'good'],
} as const satisfies Record<string, [status: string, Tone]>;

type Kind = keyof typeof KINDS;
type Found = Generator<[Kind, detail: string]>;
const RANKED = Object.keys(KINDS);

/** A few pods are pending in any busy cluster, on their way to a node. */
const MANY_PENDING_PODS = 10n;

export interface Finding {
  status: (typeof KINDS)[Kind][0];
  tone: Tone;
  /** 0 is the most severe. */
  rank: number;
  detail: string;
}

/** The most severe of the findings, and all of them. */
export type Health = Finding & { findings: Finding[] };

export const READY_NODE_COUNT = 'fleetgauge/ready-node-count';

/** The age of the resource figures. Undefined until there are any. */
export function figuresAge({ properties }: Cluster): { observationTime: string; stale: boolean } | undefined {
  return properties[`${RESOURCE_PREFIX}allocatable-cpu`];
}

export const needsAttention = (cluster: Cluster): boolean => healthOf(cluster).findings.length > 0;

const assessed = new WeakMap<Cluster, Health>();

export function healthOf(cluster: Cluster): Health {
  let health = assessed.get(cluster);
  if (!health) {
    const usages = [...GAUGES, 'pods'].flatMap((resource) => usageOf(cluster.resources, resource) ?? []);
    const offered = usages.filter(({ allocatable }) => allocatable > 0n);
    const findings = [
      ...ofReports(cluster),
      ...ofNodes(cluster, offered),
      ...ofRoom(cluster, offered),
      ...ofPods(cluster),
    ]
      .map(findingOf)
      .sort((a, b) => a.rank - b.rank);
    health = { ...(findings[0] ?? findingOf(['none', ''])), findings };
    assessed.set(cluster, health);
  }
  return health;
}

function findingOf([kind, detail]: [Kind, string]): Finding {
  const [status, tone] = KINDS[kind];
  return { status, tone, rank: RANKED.indexOf(kind), detail };
}

const titles = (usages: Usage[]): string => usages.map(({ resource }) => titleOf(resource)).join(', ');

function* ofReports(cluster: Cluster): Found {
  const ready = cluster.conditions.find(({ type }) => type === 'Ready');
  if (ready?.status === 'False') yield ['unhealthy', ready.message];
  const age = figuresAge(cluster);
  if (!age) yield ['unobserved', whyNotFresh(cluster)];
  else if (age.stale) yield [ready?.status === 'Unknown' ? 'silent' : 'stale', whyNotFresh(cluster)];
}

/** Closed nodes are severe where they hold a resource of which nothing is schedulable. */
function* ofNodes({ properties, notReady, cordoned }: Cluster, usages: Usage[]): Found {
  const nodes = Number(properties[NODE_COUNT]?.value);
  if (nodes === 0) yield ['empty', 'The cluster has no nodes.'];
  const lostTo = (closed: Cluster['notReady']): Usage[] =>
    usages.filter(
      ({ resource, schedulable }) => schedulable === 0n && amountIn(closed?.allocatable, resource) > 0n,
    );
  const detail = (count: number, state: string, lost: Usage[]): string =>
    `${grouped(count)} of ${counted(nodes, 'node')} ${state}${lost.length > 0 ? `, and nothing schedulable of: ${titles(lost)}` : ''}`;

  const down = nodes - Number(properties[READY_NODE_COUNT]?.value);
  const [lostToDown, lostToCordon] = [lostTo(notReady), lostTo(cordoned)];
  if (down > 0)
    yield [
      down === nodes || lostToDown.length > 0 ? 'downAndOut' : 'down',
      detail(down, 'not ready', lostToDown),
    ];
  if (lostToCordon.length > 0) yield ['cordoned', detail(cordoned!.nodeCount, 'cordoned', lostToCordon)];
}

function* ofRoom({ notReady, cordoned }: Cluster, usages: Usage[]): Found {
  const open = usages.filter(
    ({ resource, allocatable }) =>
      allocatable > amountIn(notReady?.allocatable, resource) + amountIn(cordoned?.allocatable, resource),
  );
  const roomy = open.filter(({ schedulable }) => schedulable > 0n);
  const reserved = roomy.filter(({ schedulable, reserved }) => reserved >= schedulable);
  yield* ofNoRoom(open.filter((usage) => !roomy.includes(usage)));
  if (reserved.length > 0)
    yield ['reserved', `Reservations hold all that is schedulable of: ${titles(reserved)}`];
  yield* ofTaints(
    roomy,
    usages.some(({ resource }) => resource === 'gpu'),
  );
  yield* ofLittleRoom(roomy.filter((usage) => !reserved.includes(usage)));
}

function* ofNoRoom(full: Usage[]): Found {
  // Without a free pod slot nothing else is schedulable either, so that is the one cause.
  const causes = full.some(({ resource }) => resource === 'pods')
    ? full.filter(({ resource, percent = 0 }) => resource === 'pods' || percent >= 100)
    : full;
  if (full.length > 0)
    yield ['full', causes.map((usage) => `${takenText(usage)}, none schedulable`).join(' · ')];
}

function* ofTaints(roomy: Usage[], hasGpus: boolean): Found {
  // Nodes with GPUs are tainted as a rule.
  const tainted = roomy.filter(({ resource, untainted }) => resource !== 'gpu' && untainted === 0n);
  if (tainted.length > 0) yield ['tainted', `Only tainted nodes have room of: ${titles(tainted)}`];
  // In a cluster with GPUs, most of the room is on tainted nodes by design.
  const walled = roomy.filter(
    ({ allocatable, schedulable, untainted = schedulable }) =>
      !hasGpus &&
      untainted > 0n &&
      isLittle(untainted * 10n, allocatable) &&
      !isLittle(schedulable, allocatable),
  );
  if (walled.length > 0) yield ['tainted', `Nearly all the room is on tainted nodes, of: ${titles(walled)}`];
}

function* ofLittleRoom(roomy: Usage[]): Found {
  const tight = roomy.filter(
    (usage) => percentage(usage.requested + usage.reserved, usage.allocatable)! >= NEARLY_FULL_PERCENT,
  );
  // Cordoned and unready nodes count as allocatable, and so make a cluster look emptier than it is.
  const cramped = roomy.filter(
    (usage) => !tight.includes(usage) && isLittle(usage.schedulable, usage.allocatable),
  );
  const details = [
    ...tight.map(takenText),
    ...cramped.map(
      ({ resource, schedulable }) =>
        `${titleOf(resource)} only ${amountText(resource, schedulable)} schedulable`,
    ),
  ];
  if (details.length > 0) yield ['nearlyFull', details.join(' · ')];
}

const isLittle = (room: bigint, allocatable: bigint): boolean =>
  percentage(room, allocatable)! < 100 - NEARLY_FULL_PERCENT;

function takenText({ resource, percent, reserved }: Usage): string {
  const more = reserved > 0n ? ` and ${amountText(resource, reserved)} reserved` : '';
  return `${titleOf(resource)} ${percent}% requested${more}`;
}

function* ofPods({ resources }: Cluster): Found {
  const { pending = 0n, requested = 0n } = usageOf(resources, 'pods') ?? {};
  if (pending >= MANY_PENDING_PODS || pending > requested)
    yield ['pending', `${counted(Number(pending), 'pod')} without a node`];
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

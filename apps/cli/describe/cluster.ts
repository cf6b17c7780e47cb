import type { Cluster } from '#contracts/cluster.js';
import type { EventList } from '#contracts/history.js';
import { parseAmount } from '#domain/kubernetes/quantity.js';
import { isMigSlice, percentage, readableQuantity } from '#domain/kubernetes/readable.js';
import { CLUSTER_FIGURES, DEVICE_FIGURES } from '#domain/summary/resource-figures.js';
import { resourcesAgeCell, statusCell } from '../kinds/clusters.js';
import { ageOf, figureOf, labelTexts, NONE, observedCell, taintTexts } from '../output/cells.js';
import { sharesText } from '../output/gpu-shares.js';
import { field, section } from '../output/sections.js';
import { alignRows, type Cell } from '../output/table.js';

const SHOWN_EVENTS = 10;

export function describeCluster(cluster: Cluster, events: EventList | Error): string {
  const { lastHeartbeatTime, extendedResourceToleration: tolerates } = cluster;
  return [
    ...alignRows([
      ['Name:', cluster.name],
      ['Status:', statusCell(cluster)],
      ...field('Labels:', labelTexts(cluster.labels)),
      ...field('Taints:', taintTexts(cluster.taints)),
      ['Cluster UID:', cluster.clusterUid ?? NONE],
      ['Heartbeat:', lastHeartbeatTime ? `${ageOf(lastHeartbeatTime)} ago (${lastHeartbeatTime})` : 'never'],
      ['Resources observed:', resourcesAgeCell(cluster)],
      ['Stale after:', cluster.staleAfter ?? "the hub's default"],
      ...(tolerates === undefined ? [] : field('ExtendedResourceToleration:', [tolerates ? 'on' : 'off'])),
      ['Revision:', cluster.revision],
      ...optionalField('Shared GPUs:', sharedGpus(cluster)),
      ...optionalField('Overcommitted:', overcommittedNodes(cluster)),
      ...optionalField(
        'Declared pools:',
        cluster.nodePools?.map(({ name, maxNodes }) => `${name} (up to ${maxNodes} nodes)`),
      ),
      ...optionalField('Warnings:', cluster.warnings),
    ]),
    ...section(
      'Conditions:',
      ['TYPE', 'STATUS', 'FOR', 'REASON', 'MESSAGE'],
      cluster.conditions.map((it) => [
        it.type,
        it.status,
        ageOf(it.lastTransitionTime),
        it.reason,
        it.message,
      ]),
    ),
    ...section(
      'Resources:',
      ['RESOURCE', ...CLUSTER_FIGURES.map((name) => name.toUpperCase()), 'MOST ON ONE NODE'],
      resourceRows(cluster),
    ),
    ...deviceSection(cluster),
    ...section('Fragmentation:', ['FREE ON ONE NODE', 'NODES', 'SCHEDULABLE'], gradeRows(cluster)),
    ...section(
      'Properties:',
      ['NAME', 'VALUE', 'OBSERVED'],
      Object.entries(cluster.properties).map(([name, property]) => [
        name,
        property.value,
        observedCell(property),
      ]),
    ),
    ...eventSection(events),
  ].join('\n');
}

function optionalField(title: string, texts: string[] = []): Cell[][] {
  return texts.length > 0 ? field(title, texts) : [];
}

function sharedGpus({ resources, timeSliced }: Cluster): string[] {
  const shares = sharesText(timeSliced, figureOf(resources, 'allocatable'));
  const slices = Object.entries(resources).filter(([name]) => isMigSlice(name));
  return [
    ...(shares ? [`${shares}, by time-slicing`] : []),
    ...slices.map(
      ([name, { requested, allocatable }]) => `${requested} of ${allocatable} MIG slices requested (${name})`,
    ),
  ];
}

function overcommittedNodes({ overcommitted }: Cluster): string[] {
  const { nodes = [], nodeCount = 0 } = overcommitted ?? {};
  const texts = nodes.map(({ name, excess }) => {
    const amounts = Object.entries(excess).map(
      ([resource, amount]) => `${readableQuantity(resource, amount)} ${resource}`,
    );
    return `node ${name}: its pods request ${amounts.join(' and ')} more than it has`;
  });
  return nodeCount > nodes.length ? [...texts, `and ${nodeCount - nodes.length} more nodes`] : texts;
}

function eventSection(events: EventList | Error): string[] {
  if (events instanceof Error) return ['', ...alignRows([['Events:', `unavailable: ${events.message}`]])];
  return section(
    'Events:',
    ['AGE', 'TYPE', 'STATUS', 'REASON', 'MESSAGE'],
    events.items
      .slice(0, SHOWN_EVENTS)
      .reverse()
      .map(({ time, type, status, reason, message }) => [ageOf(time), type, status, reason, message]),
  );
}

function resourceRows({ resources, fragmentation, overcommitted }: Cluster): Cell[][] {
  return Object.entries(resources).map(([resource, figures]) => [
    resource,
    ...CLUSTER_FIGURES.map((figure) => {
      const exact = figures[figure];
      if (exact === undefined) return undefined;
      const amount = readableQuantity(resource, exact);
      // An overcommitted node can make more requested than is taken of the whole, so no share is given.
      const isMisleading =
        figure === 'requested' && overcommitted?.nodes.some(({ excess }) => resource in excess);
      if (isMisleading || !['requested', 'available', 'schedulable', 'untainted'].includes(figure))
        return amount;
      const share = percentage(parseAmount(resource, exact), parseAmount(resource, figures.allocatable));
      return share === undefined ? amount : `${amount} (${share}%)`;
    }),
    readableQuantity(resource, fragmentation?.largestSchedulable[resource] ?? '0'),
  ]);
}

function deviceSection({ devices }: Cluster): string[] {
  if (!devices) return [];
  const { drivers, classes = {}, notEvaluated = [] } = devices;
  const rows = Object.entries({ driver: drivers, class: classes }).flatMap(([kind, counts]) =>
    Object.entries(counts).map(([name, figures]): Cell[] => [
      `${kind} ${name}`,
      ...DEVICE_FIGURES.map((figure) => String(figures[figure] ?? '<unknown>')),
      observedCell(devices),
    ]),
  );
  if (rows.length + notEvaluated.length === 0) return [];
  return [
    ...section('Devices:', ['OF', ...DEVICE_FIGURES.map((name) => name.toUpperCase()), 'OBSERVED'], rows),
    ...alignRows(notEvaluated.map((note) => ['  Not evaluated:', note])),
  ];
}

function gradeRows({ fragmentation }: Cluster): Cell[][] {
  return (fragmentation?.grades ?? [])
    .filter(({ nodeCount }) => nodeCount > 0)
    .map(({ cpu, memory, nodeCount, schedulableNodeCount }) => [
      `from ${readableQuantity('cpu', cpu)} cpu and ${readableQuantity('memory', memory)} memory`,
      String(nodeCount),
      String(schedulableNodeCount),
    ]);
}

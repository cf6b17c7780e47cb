import type { Command } from 'commander';
import pLimit from 'p-limit';
import type { Cluster } from '#contracts/cluster.js';
import type { EventList } from '#contracts/history.js';
import { parseAmount } from '#domain/kubernetes/quantity.js';
import { percentage, readableQuantity } from '#domain/kubernetes/readable.js';
import { CLUSTER_FIGURES, DEVICE_FIGURES } from '#domain/summary/resource-figures.js';
import { UsageError } from '../exit-codes.js';
import { examples } from '../flags.js';
import { addConnectionFlags, connect, type ConnectionFlags } from '../hub-connection.js';
import { clusters, resourcesAgeCell, statusCell } from '../kinds/clusters.js';
import { parseTarget } from '../kinds/index.js';
import { ageOf, labelTexts, NONE, observedCell, taintTexts } from '../output/cells.js';
import { alignRows, type Cell } from '../output/table.js';

const SHOWN_EVENTS = 10;
const PARALLEL_REQUESTS = 8;

export function addDescribeCommand(program: Command): void {
  const command = program
    .command('describe')
    .description("show a cluster's conditions, resources, properties and recent events")
    .argument('<kind>', 'cluster')
    .argument('[names...]', 'by default, all')
    .option('-l, --selector <selector>', 'label selector, such as env=prod');
  addConnectionFlags(command)
    .addHelpText('after', examples({ 'Why its figures are stale': 'fleetgauge describe cluster prod-1' }))
    .action(async (word: string, rest: string[], flags: ConnectionFlags & { selector?: string }) => {
      const { names } = parseTarget([word, ...rest], [clusters]);
      if (flags.selector && names.length > 0) throw new UsageError('give names or a selector, not both');
      const client = await connect(flags);
      const found =
        names.length > 0
          ? await Promise.all(names.map((name) => client.getCluster(name)))
          : (await clusters.list(client, flags)).items;
      if (found.length === 0) return console.error('No clusters found.');
      const limit = pLimit(PARALLEL_REQUESTS);
      const texts = await Promise.all(
        found.map(async (cluster) => {
          // Only events need the hub's database. If it is down, the rest is still shown.
          const events = await limit(() => client.listEvents(cluster.name)).catch((error: Error) => error);
          return [describe(cluster), ...eventSection(events)].join('\n');
        }),
      );
      console.log(texts.join('\n\n\n'));
    });
}

function describe(cluster: Cluster): string {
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
      ...(cluster.warnings ? field('Warnings:', cluster.warnings) : []),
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
  ].join('\n');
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

function resourceRows({ resources, fragmentation }: Cluster): Cell[][] {
  return Object.entries(resources).map(([resource, figures]) => [
    resource,
    ...CLUSTER_FIGURES.map((figure) => {
      const amount = readableQuantity(resource, figures[figure]);
      if (!['requested', 'available', 'schedulable'].includes(figure)) return amount;
      const share = percentage(
        parseAmount(resource, figures[figure]),
        parseAmount(resource, figures.allocatable),
      );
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

function field(title: string, [first = NONE, ...rest]: string[]): Cell[][] {
  return [[title, first], ...rest.map((text) => ['', text])];
}

function section(title: string, headers: string[], rows: Cell[][]): string[] {
  return [
    '',
    title,
    ...(rows.length > 0 ? alignRows([headers, ...rows]) : [NONE]).map((line) => `  ${line}`),
  ];
}

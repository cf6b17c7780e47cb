import type { FleetgaugeClient } from '#client/client.js';
import type { WatchEvent } from '#contracts/cluster-query.js';
import type { Cluster } from '#contracts/cluster.js';
import { quoted } from '#domain/invalid-input.js';
import { NotFound } from './exit-codes.js';
import { clusterQuery, clusters } from './kinds/clusters.js';
import type { Filters } from './kinds/kind.js';
import { csvColumns, printCsv } from './output/csv.js';
import { type OutputFlags, printData } from './output/formats.js';
import { alignRows, type Cell } from './output/table.js';
import { warn } from './output/terminal.js';

/** `get clusters --watch`: prints the clusters, then each change, until it is interrupted. */
export async function watchClusters(
  client: FleetgaugeClient,
  names: string[],
  flags: Filters & OutputFlags,
): Promise<void> {
  const { sortBy, ...selectors } = clusterQuery(flags);
  // List first, so that a wrong address fails at once. The watch would retry it for ever.
  const { items, revision, warnings } = await client.listClusters({ ...selectors, sortBy });
  warnings?.forEach(warn);
  const missing = names.find((name) => !items.some((cluster) => cluster.name === name));
  if (missing) throw new NotFound(`cluster ${quoted(missing)} not found`);

  const isWanted = ({ name }: { name: string }): boolean => names.length === 0 || names.includes(name);
  const print = printer(items.filter(isWanted), flags);
  const shown = new Map<string, string>();
  async function show(events: WatchEvent[]): Promise<void> {
    for (const { type, name, revision } of events) {
      if (type === 'REMOVED') shown.delete(name);
      else shown.set(name, revision);
    }
    await print(events.filter(isWanted));
  }
  await show(changesTo(shown, items, revision));

  let isLost = false;
  function onConnection(error?: Error): void {
    if (error && !isLost) warn(`${error.message}; trying again`);
    if (!error && isLost) console.error('Watching again.');
    isLost = error !== undefined;
  }
  for await (const event of client.watch({ ...selectors, since: revision, onConnection })) {
    await show(event.type === 'LISTED' ? changesTo(shown, event.clusters, event.revision) : [event]);
  }
}

/** The events that lead from the revisions shown so far to a new list. */
export function changesTo(shown: Map<string, string>, list: Cluster[], revision: string): WatchEvent[] {
  const listed = new Set(list.map(({ name }) => name));
  return [
    ...[...shown.keys()]
      .filter((name) => !listed.has(name))
      .map((name): WatchEvent => ({ type: 'REMOVED', revision, name })),
    ...list
      .filter((cluster) => shown.get(cluster.name) !== cluster.revision)
      .map((cluster): WatchEvent => ({
        type: 'UPDATED',
        revision: cluster.revision,
        name: cluster.name,
        cluster,
      })),
  ];
}

function printer(
  first: Cluster[],
  { output, headers }: OutputFlags,
): (events: WatchEvent[]) => Promise<void> {
  const all = clusters.columns(first, {});
  const columns = output === 'csv' ? csvColumns(all) : all.filter(({ wide }) => !wide || output === 'wide');
  const headerRows: Cell[][] = headers === false ? [] : [columns.map(({ header }) => header)];
  const widths: number[] = [];
  return async (events) => {
    if (output === 'json' || output === 'yaml') {
      for (const event of events) {
        if (output === 'yaml') console.log('---');
        await printData(event, output);
      }
    } else if (output === 'name') {
      for (const { name } of events) console.log(`cluster/${name}`);
    } else {
      const rows = events.map((event): Cell[] =>
        event.type === 'REMOVED'
          ? [event.name, 'Removed']
          : columns.map((column) => column.cell(event.cluster)),
      );
      rows.unshift(...headerRows.splice(0));
      if (output === 'csv') await printCsv(rows);
      else for (const line of alignRows(rows, widths)) console.log(line);
    }
  };
}

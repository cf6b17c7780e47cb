import type { Command } from 'commander';
import type { FleetgaugeClient } from '#client/client.js';
import { quoted } from '#domain/invalid-input.js';
import { NotFound, UsageError } from '../exit-codes.js';
import { examples } from '../flags.js';
import { addConnectionFlags, connect, type ConnectionFlags } from '../hub-connection.js';
import { kindNames, KINDS, parseTarget } from '../kinds/index.js';
import type { Filters, Kind, Listing } from '../kinds/kind.js';
import { addOutputFlags, type OutputFlags, printView } from '../output/formats.js';
import { warn } from '../output/terminal.js';

export type GetFlags = ConnectionFlags & OutputFlags & Filters;

export function addGetCommand(program: Command): void {
  const command = program
    .command('get')
    .summary(`list ${kindNames(KINDS)}`)
    .description('List things. Resource columns read requested/allocatable; JSON and YAML are exact.')
    .argument('<kind>', kindNames(KINDS))
    .argument('[names...]')
    .option('-l, --selector <selector>', 'label selector, such as env=prod,tier!=edge')
    .option('--cluster <name>', 'only what belongs to this cluster')
    .option('--group-by <label>', 'node groups by the values of a node label, with no definition');
  addConnectionFlags(addOutputFlags(command))
    .addHelpText(
      'after',
      examples({
        'How full each production cluster is': 'fleetgauge get clusters -l env=prod',
        "One cluster's exact figures": 'fleetgauge get cluster prod-1 -o json',
        'Its nodes, with taints and labels': 'fleetgauge get nodes --cluster prod-1 -o wide',
        'Its room in each zone':
          'fleetgauge get node-groups --cluster prod-1 --group-by topology.kubernetes.io/zone',
      }),
    )
    .action((word: string, rest: string[], flags: GetFlags) => {
      const { kind, names } = parseTarget([word, ...rest]);
      return show(kind, names, flags);
    });
}

export async function show(kind: Kind, names: string[], flags: GetFlags): Promise<void> {
  for (const filter of ['selector', 'cluster', 'groupBy'] as const) {
    if (flags[filter] !== undefined && !kind.filters.includes(filter)) {
      throw new UsageError(`--${filter.replace('By', '-by')} does not apply to ${kind.plural}`);
    }
  }
  if (flags.selector && names.length > 0) throw new UsageError('give names or a selector, not both');

  const client = await connect(flags);
  const listing = await (names.length > 0 ? named(client, kind, names, flags) : kind.list(client, flags));
  const { items, warnings } = listing;
  warnings?.forEach(warn);
  await printView(
    {
      data: names.length === 1 && items.length === 1 ? items[0] : listing,
      items,
      columns: kind.columns(items, flags),
      nameOf: (item) => `${kind.singular}/${kind.nameOf(item)}`,
      whenEmpty: `No ${kind.plural} found.`,
    },
    flags,
  );
}

async function named(
  client: FleetgaugeClient,
  kind: Kind,
  names: string[],
  filters: Filters,
): Promise<Listing<unknown>> {
  if (kind.get) return { items: await Promise.all(names.map((name) => kind.get!(client, name))) };
  const { items } = await kind.list(client, filters);
  return {
    items: names.flatMap((name) => {
      const found = items.filter((item) => kind.nameOf(item) === name);
      if (found.length === 0) throw new NotFound(`${kind.singular} ${quoted(name)} not found`);
      return found;
    }),
  };
}

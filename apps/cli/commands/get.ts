import type { Command } from 'commander';
import type { FleetgaugeClient } from '#client/client.js';
import { quoted } from '#domain/invalid-input.js';
import { NotFound, UsageError } from '../exit-codes.js';
import { countFlag, examples } from '../flags.js';
import { addConnectionFlags, connect, type ConnectionFlags } from '../hub-connection.js';
import { clusters } from '../kinds/clusters.js';
import { kindNames, KINDS, parseTarget } from '../kinds/index.js';
import type { Filters, Kind, Listing } from '../kinds/kind.js';
import { sorterOf } from '../kinds/sorting.js';
import { addOutputFlags, type OutputFlags, printDocuments, printView } from '../output/formats.js';
import { warn } from '../output/terminal.js';
import { watchClusters } from '../watch-clusters.js';

export type GetFlags = ConnectionFlags & OutputFlags & Filters & { watch?: boolean };

const SELECTORS = ['selector', 'propertySelector', 'apiKinds', 'maxAge'] as const;
const AUDIT_FILTERS = ['actor', 'action', 'target', 'team', 'limit'] as const;

export function addGetCommand(program: Command): void {
  const command = program
    .command('get')
    .summary(`list ${kindNames(KINDS)}`)
    .description('List things. Resource columns read requested/allocatable; JSON and YAML are exact.')
    .argument('<kind>', kindNames(KINDS))
    .argument('[names...]')
    .option('-l, --selector <selector>', 'label selector, such as env=prod,tier!=edge')
    .option('--cluster <name>', 'only what belongs to this cluster')
    .option('--group-by <label>', 'node groups by the values of a node label, with no definition')
    .option('--by <key>', 'usage by namespace (the default), priority, label:KEY or node-label:KEY')
    .option('--since <time>', 'history or audit from this time or this long ago, such as 24h')
    .option(
      '--property-selector <selector>',
      'clusters by property, such as kubernetes-fleet.io/node-count>=3',
    )
    .option('--api-kinds <kinds>', 'clusters that serve these, such as apps/v1/Deployment,v1/Pod')
    .option('--max-age <duration>', 'clusters whose resource figures are no older than this')
    .option('--actor <actor>', "audit entries of a token's id, or of a description or e-mail address")
    .option('--action <action>', 'audit entries such as token.create, or token for all of a kind')
    .option('--target <kind/name>', 'audit entries about this, such as cluster/prod-1')
    .option('--team <team>', 'audit entries that concern this team')
    .option('--limit <count>', 'the newest so many audit entries: 100 by default, and 0 for all', countFlag)
    .option('--sort-by <key>', 'such as name or available-cpu; "-" in front for descending')
    .option('-w, --watch', 'after listing clusters, print each change');
  addConnectionFlags(addOutputFlags(command, 'manifest'))
    .addHelpText(
      'after',
      examples({
        'How full each production cluster is': 'fleetgauge get clusters -l env=prod',
        'The most free GPUs first, on fresh figures':
          'fleetgauge get clusters --sort-by=-available-nvidia.com/gpu --max-age 1m',
        'Changes as they happen': 'fleetgauge get clusters -w',
        "One cluster's exact figures": 'fleetgauge get cluster prod-1 -o json',
        'Its nodes, with taints and labels': 'fleetgauge get nodes --cluster prod-1 -o wide',
        'Who holds what': 'fleetgauge get usage --by namespace -o csv',
        'Free GPUs by model': 'fleetgauge get usage --by node-label:nvidia.com/gpu.product',
        'The clusters as `apply` takes them': 'fleetgauge get clusters -o manifest',
        'Who reserved what today': 'fleetgauge get audit --action reservation --since 24h',
        'What waits, and why': 'fleetgauge get pending',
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
  for (const filter of [...SELECTORS, 'cluster', 'groupBy', 'by', 'since', ...AUDIT_FILTERS] as const) {
    if (flags[filter] !== undefined && !kind.filters.includes(filter)) {
      const flag = filter.replace(/[A-Z]/, '-$&').toLowerCase();
      throw new UsageError(`--${flag} does not apply to ${kind.plural}`);
    }
  }
  const { sortBy, watch } = flags;
  if (names.length > 0 && SELECTORS.some((selector) => flags[selector])) {
    throw new UsageError('give names or a selector, not both');
  }
  if (names.length > 0 && sortBy) throw new UsageError('give names or --sort-by, not both');
  if (watch && kind !== clusters) throw new UsageError(`--watch does not apply to ${kind.plural}`);
  const sort = sortBy && !kind.filters.includes('sortBy') ? sorterOf(kind, sortBy) : undefined;

  if ((flags.output as string) === 'manifest') return showManifests(kind, names, flags);

  const client = await connect(flags);
  if (watch) return watchClusters(client, names, flags);
  const listing = await (names.length > 0 ? named(client, kind, names, flags) : kind.list(client, flags));
  if (sort) listing.items = sort(listing.items);
  const { items, warnings } = listing;
  warnings?.forEach(warn);
  await printView(
    {
      data: names.length === 1 && items.length === 1 && !kind.isNamedByCluster ? items[0] : listing,
      items,
      columns: kind.columns(items, flags),
      nameOf: (item) => `${kind.singular}/${kind.nameOf(item)}`,
      whenEmpty: kind.whenEmpty ?? `No ${kind.plural} found.`,
    },
    flags,
  );
}

async function showManifests(kind: Kind, names: string[], flags: GetFlags): Promise<void> {
  if (kind !== clusters || flags.watch) throw new UsageError('-o manifest prints clusters, without --watch');
  const { clusterDocumentOf } = await import('../manifests/cluster-documents.js');
  const client = await connect(flags);
  const selected =
    names.length > 0
      ? await Promise.all(names.map((name) => client.getCluster(name)))
      : (await clusters.list(client, flags)).items;
  const { items, warnings } = await client.listRegistrations({ labelSelector: flags.selector });
  warnings?.forEach(warn);
  const declared = new Map(items.map((each) => [each.name, each]));
  await printDocuments(selected.flatMap(({ name }) => declared.get(name) ?? []).map(clusterDocumentOf));
}

async function named(
  client: FleetgaugeClient,
  kind: Kind,
  names: string[],
  filters: Filters,
): Promise<Listing<unknown>> {
  if (kind.get) return { items: await Promise.all(names.map((name) => kind.get!(client, name))) };
  if (kind.isNamedByCluster) {
    if (filters.cluster) throw new UsageError('give names or --cluster, not both');
    const listings = await Promise.all(names.map((cluster) => kind.list(client, { ...filters, cluster })));
    return {
      items: listings.flatMap(({ items }) => items),
      warnings: listings.flatMap(({ warnings = [] }) => warnings),
    };
  }
  const { items, warnings } = await kind.list(client, filters);
  return {
    items: names.flatMap((name) => {
      const found = items.filter((item) => kind.nameOf(item) === name);
      if (found.length === 0) throw new NotFound(`${kind.singular} ${quoted(name)} not found`);
      return found;
    }),
    warnings,
  };
}

import type { Command } from 'commander';
import type { FleetgaugeClient } from '#client/client.js';
import { HubError } from '#client/errors.js';
import { quoted } from '#domain/invalid-input.js';
import { describeCluster } from '../describe/cluster.js';
import { describeNode } from '../describe/node.js';
import { describeReservation } from '../describe/reservation.js';
import { NotFound, UsageError } from '../exit-codes.js';
import { examples } from '../flags.js';
import { addConnectionFlags, connect, type ConnectionFlags } from '../hub-connection.js';
import { inParallel } from '../in-parallel.js';
import { clusters } from '../kinds/clusters.js';
import { parseTarget } from '../kinds/index.js';
import type { Filters } from '../kinds/kind.js';
import { nodes } from '../kinds/nodes.js';
import { reservations } from '../kinds/reservations.js';

type Flags = ConnectionFlags & Pick<Filters, 'selector' | 'cluster'>;

export function addDescribeCommand(program: Command): void {
  const command = program
    .command('describe')
    .description(
      "show a cluster's conditions, resources and recent events, what occupies a node, or who holds a reservation",
    )
    .argument('<kind>', 'cluster, node, reservation')
    .argument('[names...]', 'by default, all')
    .option('-l, --selector <selector>', 'label selector, such as env=prod')
    .option('--cluster <name>', 'the cluster of the nodes or reservations; by default, any');
  addConnectionFlags(command)
    .addHelpText(
      'after',
      examples({
        'Why its figures are stale': 'fleetgauge describe cluster prod-1',
        'Who is on a node': 'fleetgauge describe node node-7 --cluster prod-1',
      }),
    )
    .action(async (word: string, rest: string[], flags: Flags) => {
      const { kind, names } = parseTarget([word, ...rest], [clusters, nodes, reservations]);
      if (flags.selector && names.length > 0) throw new UsageError('give names or a selector, not both');
      if (flags.cluster && kind === clusters) throw new UsageError('--cluster does not apply to clusters');
      if (flags.selector && kind === reservations)
        throw new UsageError('--selector does not apply to reservations');
      const textsOf = kind === clusters ? clusterTexts : kind === nodes ? nodeTexts : reservationTexts;
      const texts = await textsOf(await connect(flags), names, flags);
      if (texts.length === 0) console.error(`No ${kind.plural} found.`);
      else console.log(texts.join('\n\n\n'));
    });
}

async function clusterTexts(client: FleetgaugeClient, names: string[], flags: Flags): Promise<string[]> {
  const found =
    names.length > 0
      ? await Promise.all(names.map((name) => client.getCluster(name)))
      : (await clusters.list(client, flags)).items;
  return inParallel(found, async (cluster) =>
    // Only events need the hub's database. If it is down, the rest is still shown.
    describeCluster(cluster, await client.listEvents(cluster.name).catch((error: Error) => error)),
  );
}

async function reservationTexts(
  client: FleetgaugeClient,
  ids: string[],
  { cluster }: Flags,
): Promise<string[]> {
  const found =
    ids.length > 0
      ? await Promise.all(ids.map((id) => client.getReservation(id)))
      : (await client.listReservations({ cluster })).items;
  return found.map(describeReservation);
}

async function nodeTexts(client: FleetgaugeClient, names: string[], flags: Flags): Promise<string[]> {
  const text = async (cluster: string, name: string): Promise<string> =>
    describeNode(cluster, await client.getNode(cluster, name));
  if (names.length === 0)
    return inParallel((await nodes.list(client, flags)).items, ({ cluster, name }) => text(cluster, name));
  const searched = flags.cluster
    ? [flags.cluster]
    : (await client.listClusters()).items.map(({ name }) => name);
  const unlessElsewhere = (error: unknown): undefined => {
    if (flags.cluster || !(error instanceof HubError && error.status === 404)) throw error;
  };
  const texts: string[] = [];
  for (const name of names) {
    const found = await inParallel(searched, (cluster) => text(cluster, name).catch(unlessElsewhere));
    if (!found.some(Boolean)) throw new NotFound(`node ${quoted(name)} not found`);
    texts.push(...found.filter((each) => each !== undefined));
  }
  return texts;
}

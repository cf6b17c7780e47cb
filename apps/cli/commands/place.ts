import { type Command, InvalidArgumentError, Option } from 'commander';
import type { PlacementRequest } from '#contracts/placement.js';
import { parseLabelSelector } from '#domain/kubernetes/label-selector.js';
import { type Division, DIVISIONS } from '#domain/placement/policy.js';
import { durationFlag, examples, includeOption, repeated } from '../flags.js';
import { addConnectionFlags, connect, type ConnectionFlags } from '../hub-connection.js';
import { withWarnings } from '../output/fit-notes.js';
import { addOutputFlags, type OutputFlags } from '../output/formats.js';
import { printPlacement } from '../output/placement-tables.js';
import { warn } from '../output/terminal.js';

interface PlaceFlags extends ConnectionFlags, OutputFlags {
  filename: string[];
  workload?: string[];
  namespace?: string;
  replicas?: string;
  copies?: string;
  topologyKey?: string;
  podSelector?: string;
  division?: Division;
  weights?: Record<string, string>;
  current?: Record<string, string>;
  nodeGroup?: string;
  include?: 'scaleUp'[];
  apiKind?: string[];
  maxAge?: string;
  tolerationSeconds?: string;
  reserve?: number;
  idempotencyKey?: string;
}

export function addPlaceCommand(program: Command): void {
  const command = program
    .command('place')
    .summary('pick clusters by a placement policy, and divide replicas among them')
    .description(
      'Pick clusters by a KubeFleet placement, and divide a workload among them. Nothing is deployed.',
    )
    .requiredOption(
      '-f, --filename <files...>',
      'a ClusterResourcePlacement, a workload or both; - is standard input',
    )
    .option('--workload <[kind/]name>', 'only this workload of the files; may be repeated', repeated)
    .option('-n, --namespace <name>', "in place of the workload's; its quota and defaults apply")
    .option('--replicas <count>', "in place of the workload's")
    .option('--copies <count>', 'whole copies of the workload, in place of replicas; 1 by default for a gang')
    .option('--topology-key <label>', 'keep each copy within one value of this node label')
    .addOption(new Option('--division <how>', 'FreeRoom by default').choices(DIVISIONS))
    .option('--weights <a=2,b=1>', 'divide by these weights', perCluster)
    .option(
      '--current <a=4,b=2>',
      'the replicas, or copies, that run now; as few as possible are moved',
      perCluster,
    )
    .option(
      '--toleration-seconds <seconds>',
      'how long current replicas stay in a cluster that is down; 300 by default',
    )
    .option('--node-group <name>', 'only the nodes of this group')
    .addOption(
      includeOption(['scaleUp'], 'use room on nodes that pools could add, after the room that exists'),
    )
    .option(
      '--api-kind <kind>',
      'only clusters that serve it, such as batch/v1/Job; may be repeated',
      repeated,
    )
    .option(
      '--max-age <duration>',
      'only clusters with figures as recent as this; by default 5m, or their --stale-after if longer',
    )
    .option('--reserve <ttl>', 'hold the room for this long, such as 5m; fails on a shortfall', durationFlag)
    .option('--pod-selector <selector>', 'with --reserve: finds the pods, which then need no new label')
    .option('--idempotency-key <key>', 'makes it safe to run --reserve again');
  addConnectionFlags(addOutputFlags(command))
    .addHelpText(
      'after',
      examples({
        'Which clusters a placement picks, and why not the others': 'fleetgauge place -f placement.yaml',
        'Divide 40 replicas and hold their room':
          'fleetgauge place -f placement.yaml web.yaml --replicas 40 --reserve 5m',
        'Place two copies of a training job, each in one rack':
          'fleetgauge place -f job.yaml --copies 2 --topology-key example.com/rack',
      }),
    )
    .action(run);
}

function perCluster(value: string, earlier: Record<string, string> = {}): Record<string, string> {
  const pairs = value.split(',').map((pair): [string, string] => {
    const [, name, count] = /^\s*([^=\s]+)=(\d+)\s*$/.exec(pair) ?? [];
    if (!name || !count) throw new InvalidArgumentError('expected CLUSTER=NUMBER, with commas between');
    return [name, count];
  });
  return { ...earlier, ...Object.fromEntries(pairs) };
}

function reserveOf({ reserve, podSelector }: PlaceFlags): PlacementRequest['reserve'] {
  if (reserve === undefined) {
    if (podSelector !== undefined) throw new Error('--pod-selector needs --reserve too');
    return undefined;
  }
  const selector =
    podSelector === undefined ? undefined : { matchExpressions: parseLabelSelector(podSelector) };
  return { ttlSeconds: Math.ceil(reserve / 1000), selector };
}

async function run(flags: PlaceFlags): Promise<void> {
  const { readPlacementRequest } = await import('../manifests/placement.js');
  const { namespace, replicas, copies, topologyKey, division, weights, current, nodeGroup, maxAge } = flags;
  const all = {
    namespace,
    replicas,
    copies,
    topologyKey,
    division,
    weights,
    current,
    tolerationSeconds: flags.tolerationSeconds,
    nodeGroup,
    include: flags.include,
    apiKinds: flags.apiKind,
    maxAge,
    reserve: reserveOf(flags),
  };
  const given = Object.fromEntries(Object.entries(all).filter(([, value]) => value !== undefined));
  const { request: written, warnings } = await readPlacementRequest(flags.filename, flags.workload, given);
  const request = { ...written, ...given };
  const hub = await connect(flags);
  const placement = withWarnings(
    await hub.place(request, { idempotencyKey: flags.idempotencyKey }),
    warnings,
  );
  await printPlacement(placement, flags);

  const missing = Object.entries(placement.shortfall ?? {}).map(
    ([what, count]) => `${what} short by ${count}`,
  );
  if (placement.reserved === false) throw new Error(`nothing is reserved: ${missing.join(', ')}`);
  missing.forEach(warn);
}

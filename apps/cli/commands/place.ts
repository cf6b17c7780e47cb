import { type Command, InvalidArgumentError, Option } from 'commander';
import type { Placement, PlacementRequest } from '#contracts/placement.js';
import { parseLabelSelector } from '#domain/kubernetes/label-selector.js';
import { type Division, DIVISIONS } from '#domain/placement/policy.js';
import { durationFlag, examples, includeOption, repeated } from '../flags.js';
import { addConnectionFlags, connect, type ConnectionFlags } from '../hub-connection.js';
import { labelTexts, listCell, NONE, observedCell } from '../output/cells.js';
import { printCounted, reasonsCell, warnNotEvaluated, withWarnings } from '../output/fit-notes.js';
import { addOutputFlags, type OutputFlags, printView } from '../output/formats.js';
import { type Column, renderTable } from '../output/table.js';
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
  await print(placement, flags);

  const missing = Object.entries(placement.shortfall ?? {}).map(
    ([what, count]) => `${what} short by ${count}`,
  );
  if (placement.reserved === false) throw new Error(`nothing is reserved: ${missing.join(', ')}`);
  missing.forEach(warn);
}

async function print(placement: Placement, flags: PlaceFlags): Promise<void> {
  const { selected, rejected, moves = [], reserved, warnings } = placement;
  const { output, headers } = flags;
  const columns: Column<Placement['selected'][number]>[] = [
    { header: 'CLUSTER', cell: ({ name }) => name },
    { header: 'SCORE', cell: ({ score }) => String(score) },
  ];
  for (const [header, field] of [
    ['COPIES', 'copies'],
    ['REPLICAS', 'replicas'],
    ['ON NEW NODES', 'onNewNodes'],
    ['FITS', 'fit'],
    ['COPIES FIT', 'fitCopies'],
  ] as const) {
    if (selected.some((each) => field in each))
      columns.push({ header, cell: (each) => each[field]?.toString() });
  }
  columns.push({ header: 'OBSERVED', cell: observedCell });
  if (selected.some(({ reservation }) => reservation?.selector)) {
    columns.push({ header: 'RESERVATION', cell: ({ reservation }) => reservation?.id ?? NONE });
  } else if (reserved) {
    columns.push({
      header: 'POD LABELS',
      cell: ({ reservation }) => listCell(labelTexts(reservation?.podLabels ?? {})),
    });
  }
  const nameOf = ({ name }: { name: string }): string => `cluster/${name}`;
  if (!output || output === 'wide') printCounted(placement.workload);
  await printView(
    { data: placement, items: selected, columns, nameOf, whenEmpty: 'No cluster is selected.' },
    flags,
  );
  warnings?.forEach(warn);
  for (const { name, tolerated } of selected) {
    if (tolerated)
      warn(`${name} keeps its replicas until ${tolerated.until}: ${tolerated.reasons.join('; ')}`);
  }
  if (output === 'csv') warnNotEvaluated(selected);
  if (output && output !== 'wide') return;

  // Without headers, a script could not tell these tables from the first.
  const podSets = selected.flatMap(({ name: cluster, reservation }) =>
    reservation?.podSets && !reservation.selector
      ? reservation.podSets.map((each) => ({ cluster, ...each }))
      : [],
  );
  if (podSets.length > 0 && headers) {
    const which: Column<(typeof podSets)[number]>[] = [
      { header: 'RESERVED IN', cell: ({ cluster }) => cluster },
      { header: 'POD SET', cell: ({ name }) => name },
      { header: 'REPLICAS', cell: ({ replicas }) => String(replicas) },
      { header: 'POD LABELS', cell: ({ podLabels }) => listCell(labelTexts(podLabels)) },
    ];
    console.log(['', ...renderTable(which, podSets)].join('\n'));
  }
  if (moves.length > 0 && headers) {
    const what: Column<(typeof moves)[number]>[] = [
      { header: 'MOVES FROM', cell: ({ from }) => from },
      moves[0]!.copies === undefined
        ? { header: 'REPLICAS', cell: ({ replicas }) => String(replicas) }
        : { header: 'COPIES', cell: ({ copies }) => String(copies) },
      { header: 'REASONS', cell: ({ reasons }) => reasonsCell(reasons, output === 'wide') },
    ];
    console.log(['', ...renderTable(what, moves)].join('\n'));
  }
  const terms = [...selected, ...(output === 'wide' ? rejected : [])].flatMap(({ name, scoreTerms = [] }) =>
    scoreTerms.map((each, index) => ({ name, number: index + 1, ...each })),
  );
  if (terms.length > 0 && headers) {
    const how: Column<(typeof terms)[number]>[] = [
      { header: 'SCORE OF', cell: ({ name }) => name },
      { header: 'TERM', cell: ({ number }) => String(number) },
      { header: 'EARNS', cell: ({ score, weight }) => `${score} of ${weight}` },
      { header: 'REASON', cell: ({ reason }) => reason },
    ];
    console.log(['', ...renderTable(how, terms)].join('\n'));
  }
  if (rejected.length > 0 && headers) {
    const why: Column<Placement['rejected'][number]>[] = [
      { header: 'REJECTED', cell: ({ name }) => name },
      { header: 'REASONS', cell: ({ reasons }) => reasonsCell(reasons, output === 'wide') },
    ];
    console.log(['', ...renderTable(why, rejected)].join('\n'));
  }
  warnNotEvaluated(selected);
}

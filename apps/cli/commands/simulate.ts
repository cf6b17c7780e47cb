import { type Command, Option } from 'commander';
import type { Scenario, Simulation } from '#contracts/simulation.js';
import { formatDuration } from '#domain/kubernetes/duration.js';
import { Stranded, Unanswered, UsageError } from '../exit-codes.js';
import { durationFlag, examples, includeOption, repeated } from '../flags.js';
import { addConnectionFlags, connect, type ConnectionFlags } from '../hub-connection.js';
import { warnNotEvaluated } from '../output/fit-notes.js';
import { addOutputFlags, type OutputFlags, printView } from '../output/formats.js';
import { printLostPods, scenarioColumns, scenarioRows, strandedIn } from '../output/simulation-table.js';
import { warn } from '../output/terminal.js';

interface SimulateFlags extends ConnectionFlags, OutputFlags {
  lose?: string;
  loseEach?: string;
  cluster?: string[];
  selector?: string;
  include?: 'scaleUp'[];
  maxAge?: number;
}

export function addSimulateCommand(program: Command): void {
  const command = program
    .command('simulate')
    .summary('find the pods that a loss of nodes would strand')
    .description(
      'Take nodes away in a copy of each cluster, and bind their pods again. The exit code is 6 if any is stranded.',
    )
    .addOption(
      new Option('--lose <selector>', 'the nodes with these labels, such as zone=a').conflicts('loseEach'),
    )
    .option('--lose-each <label>', "the nodes of each of this label's values in turn")
    .option('--cluster <name>', 'only this cluster; may be repeated', repeated)
    .option('-l, --selector <selector>', 'only clusters with these labels, such as env=prod')
    .option(
      '--max-age <duration>',
      'exit with 7 if the figures of a cluster are older than this',
      durationFlag,
    )
    .addOption(
      includeOption(['scaleUp'], 'let node pools add nodes; the exit code is then for what is left'),
    );
  addConnectionFlags(addOutputFlags(command))
    .addHelpText(
      'after',
      examples({
        'Does production survive the loss of any one zone':
          'fleetgauge simulate -l env=prod --lose-each topology.kubernetes.io/zone',
        'Check before a drain':
          'fleetgauge simulate --cluster prod-1 --lose kubernetes.io/hostname=node-7 --max-age 1m && kubectl drain node-7',
      }),
    )
    .action(run);
}

async function run(flags: SimulateFlags): Promise<void> {
  const {
    lose: nodeSelector,
    loseEach: each,
    cluster: clusters,
    selector: labelSelector,
    include,
    output,
  } = flags;
  if ((nodeSelector ?? each) === undefined) throw new UsageError('give --lose or --lose-each');
  const hub = await connect(flags);
  const answer = await hub.simulate({ lose: { nodeSelector, each }, clusters, labelSelector, include });
  const rows = scenarioRows(answer);
  await printView(
    {
      data: answer,
      items: output === 'name' ? rows.filter(({ scenario }) => scenario && strandedIn(scenario) > 0) : rows,
      columns: scenarioColumns(include !== undefined),
      nameOf: ({ name }) => `cluster/${name}`,
      whenEmpty: output === 'name' ? 'No pods are stranded.' : 'No clusters found.',
    },
    flags,
  );
  if ((!output || output === 'wide') && flags.headers) printLostPods(rows, output === 'wide');
  if (output !== 'json' && output !== 'yaml')
    warnNotEvaluated(
      rows.map(({ name, scenario }) => ({
        name: `${name} (${scenario?.lost})`,
        notEvaluated: scenario?.notEvaluated,
      })),
    );
  answer.warnings?.forEach(warn);
  for (const { name, stale } of answer.clusters) if (stale) warn(`the figures of ${name} are stale`);
  check(answer, clusters !== undefined, flags.maxAge);
}

/** A check must not pass for lack of an answer, nor because a cluster that was named has no such node. */
function check({ clusters }: Simulation, areNamed: boolean, maxAge = Infinity): void {
  const scenarios: Scenario[] = clusters.flatMap((cluster) => cluster.scenarios ?? []);
  const failed = scenarios.filter((scenario) => strandedIn(scenario) > 0).length;
  if (failed > 0) throw new Stranded(`pods are stranded in ${failed} of ${scenarios.length} scenarios`);
  const unknown = clusters.find(({ scenarios: some }) => !some || (areNamed && some.length === 0));
  if (unknown) throw new Unanswered(`there is no answer for ${unknown.name}: ${unknown.reasons?.join('; ')}`);
  const old = clusters.find(({ observationTime = '' }) => Date.now() - Date.parse(observationTime) > maxAge);
  if (old) throw new Unanswered(`the figures of ${old.name} are older than ${formatDuration(maxAge)}`);
  if (scenarios.length === 0) throw new Unanswered('no cluster is selected');
}

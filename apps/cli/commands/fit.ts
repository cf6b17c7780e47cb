import type { Command } from 'commander';
import { type Extra, EXTRAS } from '#domain/fit/fit-options.js';
import { examples, includeOption, repeated } from '../flags.js';
import { addConnectionFlags, connect, type ConnectionFlags } from '../hub-connection.js';
import { countOf, fitColumns, printAssignments } from '../output/fit-table.js';
import { printCounted, warnNotEvaluated, withWarnings } from '../output/fit-notes.js';
import { addOutputFlags, type OutputFlags, printView } from '../output/formats.js';
import { warn } from '../output/terminal.js';

interface FitFlags extends ConnectionFlags, OutputFlags {
  filename: string[];
  workload?: string[];
  namespace?: string;
  cluster?: string[];
  selector?: string;
  nodeGroup?: string;
  topologyKey?: string;
  include?: Extra[];
}

export function addFitCommand(program: Command): void {
  const command = program
    .command('fit')
    .summary('count how many replicas of a workload fit in each cluster')
    .description(
      'Count the further replicas that kube-scheduler would bind now, and say what keeps out one more.',
    )
    .requiredOption('-f, --filename <files...>', 'a workload manifest or pod template; - is standard input')
    .option('--workload <[kind/]name>', 'only this workload of the files; may be repeated', repeated)
    .option('-n, --namespace <name>', "in place of the manifest's; its quota and defaults apply")
    .option('--cluster <name>', 'only this cluster; may be repeated', repeated)
    .option('-l, --selector <selector>', 'only clusters with these labels, such as env=prod')
    .option('--node-group <name>', 'only the nodes of this group')
    .option('--topology-key <label>', 'keep each copy within one value of this node label')
    .addOption(includeOption(EXTRAS, 'also work these out; may be repeated'));
  addConnectionFlags(addOutputFlags(command))
    .addHelpText(
      'after',
      examples({
        'Where a Deployment fits': 'fleetgauge fit -f deployment.yaml',
        "Within a team's quota, in production": 'helm template . | fleetgauge fit -f - -n team-a -l env=prod',
        'One workload of a release': 'helm template . | fleetgauge fit -f - --workload deployment/api',
        'How many workers one rack holds': 'fleetgauge fit -f job.yaml --cluster gpu-1 --node-group rack-3',
        'A training job, each copy in one rack':
          'fleetgauge fit -f pytorchjob.yaml --topology-key example.com/rack',
        'What a high priority could take': 'fleetgauge fit -f job.yaml --include preemption',
        'Once the autoscalers have added nodes': 'fleetgauge fit -f deployment.yaml --include scaleUp',
      }),
    )
    .action(run);
}

async function run(flags: FitFlags): Promise<void> {
  const { readWorkload } = await import('../manifests/workload.js');
  const { workload, warnings } = await readWorkload(flags.filename, flags.workload);
  const {
    namespace,
    cluster: clusters,
    selector: labelSelector,
    nodeGroup,
    topologyKey,
    include,
    output,
  } = flags;
  const hub = await connect(flags);
  const answer = withWarnings(
    await hub.fit({ workload, namespace, clusters, labelSelector, nodeGroup, topologyKey, include }),
    warnings,
  );
  const items = answer.clusters
    .filter((each) => output !== 'name' || countOf(each))
    .sort((a, b) => (countOf(b) ?? -1) - (countOf(a) ?? -1));
  if (!output || output === 'wide') printCounted(answer.workload);
  await printView(
    {
      data: answer,
      items,
      nameOf: ({ name }) => `cluster/${name}`,
      whenEmpty: answer.clusters.length > 0 ? 'No cluster has room.' : 'No clusters found.',
      columns: fitColumns(answer, output === 'wide' || output === 'csv', include),
    },
    flags,
  );
  if (!output || output === 'wide') printAssignments(items);
  if (output !== 'json' && output !== 'yaml') warnNotEvaluated(items);
  answer.warnings?.forEach(warn);
}

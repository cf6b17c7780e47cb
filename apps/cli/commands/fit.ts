import type { Command } from 'commander';
import type { ClusterFit } from '#contracts/fit.js';
import { examples, repeated } from '../flags.js';
import { addConnectionFlags, connect, type ConnectionFlags } from '../hub-connection.js';
import { observedCell } from '../output/cells.js';
import { printCounted, reasonsCell, warnNotEvaluated, withWarnings } from '../output/fit-notes.js';
import { addOutputFlags, type OutputFlags, printView } from '../output/formats.js';
import type { Cell, Column } from '../output/table.js';
import { warn } from '../output/terminal.js';

interface FitFlags extends ConnectionFlags, OutputFlags {
  filename: string[];
  workload?: string[];
  namespace?: string;
  cluster?: string[];
  selector?: string;
  nodeGroup?: string;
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
    .option('--node-group <name>', 'only the nodes of this group');
  addConnectionFlags(addOutputFlags(command))
    .addHelpText(
      'after',
      examples({
        'Where a Deployment fits': 'fleetgauge fit -f deployment.yaml',
        "Within a team's quota, in production": 'helm template . | fleetgauge fit -f - -n team-a -l env=prod',
        'One workload of a release': 'helm template . | fleetgauge fit -f - --workload deployment/api',
        'How many workers one rack holds': 'fleetgauge fit -f job.yaml --cluster gpu-1 --node-group rack-3',
      }),
    )
    .action(run);
}

async function run(flags: FitFlags): Promise<void> {
  const { readWorkload } = await import('../manifests/workload.js');
  const { workload, warnings } = await readWorkload(flags.filename, flags.workload);
  const { namespace, cluster: clusters, selector: labelSelector, nodeGroup, output } = flags;
  const hub = await connect(flags);
  const answer = withWarnings(
    await hub.fit({ workload, namespace, clusters, labelSelector, nodeGroup }),
    warnings,
  );
  const items = answer.clusters
    .filter(({ replicas }) => output !== 'name' || replicas)
    .sort((a, b) => (b.replicas ?? -1) - (a.replicas ?? -1));
  const copies: Column<ClusterFit> = { header: 'COPIES', cell: (each) => each.copies?.toString() };
  const hasCopies = answer.workload?.podSets.some(({ count }) => count > 1);
  if (!output || output === 'wide') printCounted(answer.workload);
  await printView(
    {
      data: answer,
      items,
      nameOf: ({ name }) => `cluster/${name}`,
      whenEmpty: answer.clusters.length > 0 ? 'No cluster has room.' : 'No clusters found.',
      columns: [
        { header: 'CLUSTER', cell: ({ name }) => name },
        { header: 'FITS', cell: replicasCell },
        ...(hasCopies ? [copies] : []),
        { header: 'OBSERVED', cell: observedCell },
        { header: 'LIMITED BY', cell: ({ reasons }) => reasonsCell(reasons, output === 'wide') },
      ],
    },
    flags,
  );
  if (output !== 'json' && output !== 'yaml') warnNotEvaluated(items);
  answer.warnings?.forEach(warn);
}

function replicasCell({ replicas }: ClusterFit): Cell {
  if (replicas === undefined) return { text: 'unknown', colour: 'yellow' };
  return { text: String(replicas), colour: replicas > 0 ? 'green' : 'red' };
}

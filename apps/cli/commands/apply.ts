import type { Command } from 'commander';
import type { ApplyResult } from '#contracts/apply.js';
import { UsageError } from '../exit-codes.js';
import { examples, selectorFlag } from '../flags.js';
import { addConnectionFlags, connect, type ConnectionFlags } from '../hub-connection.js';
import { changeText } from '../output/changes.js';
import { outputOption, printData } from '../output/formats.js';
import { warn } from '../output/terminal.js';

interface Flags extends ConnectionFlags {
  filename: string[];
  dryRun?: boolean;
  prune?: boolean;
  selector?: string;
  output?: 'json' | 'yaml';
}

export function addApplyCommand(program: Command): void {
  const command = program
    .command('apply')
    .summary('declare clusters and node groups from files')
    .description('Make clusters and node groups (Volcano HyperNodes) as the files say, all or none.')
    .requiredOption('-f, --filename <files...>', 'files to read; - is standard input')
    .option('--dry-run', 'show what would change; node groups alone are checked without a hub')
    .option('--prune', 'remove the clusters that --selector selects and the files lack, with their history')
    .option('-l, --selector <selector>', 'what --prune may remove, such as managed-by=git', selectorFlag)
    .addOption(outputOption(['json', 'yaml']));
  addConnectionFlags(command)
    .addHelpText(
      'after',
      examples({
        'Start from what the hub has': 'fleetgauge get clusters -o manifest > clusters.yaml',
        'See what an edit would do': 'fleetgauge apply -f clusters.yaml --prune -l managed-by=git --dry-run',
        'Define racks and spines': 'fleetgauge apply -f hypernodes.yaml',
      }),
    )
    .action(apply);
}

async function apply(flags: Flags): Promise<void> {
  const { dryRun, prune = false, selector, output } = flags;
  if (prune !== Boolean(selector)) throw new UsageError('--prune and --selector go together');
  const { readDeclarations } = await import('../manifests/declarations.js');
  const declared = await readDeclarations(flags.filename);
  // Scripts rely on the words for node groups alone, and on checking those without a hub.
  const hasOnlyGroups = declared.clusters.length === 0;
  if (dryRun && hasOnlyGroups && !prune && !output) {
    for (const { name } of declared.nodeGroups) console.log(`node-group/${name} is valid`);
    return;
  }
  const result = await (await connect(flags)).apply({ ...declared, prune: selector, dryRun });
  result.warnings?.forEach(warn);
  if (output) return printData(result, output);
  for (const item of result.items)
    console.log(hasOnlyGroups ? `node-group/${item.name} applied` : linesOf(item, result.dryRun).join('\n'));
}

function linesOf({ kind, name, outcome, changes }: ApplyResult['items'][number], dryRun: boolean): string[] {
  if (!dryRun) return [`${kind}/${name} ${outcome}`];
  const shown = outcome === 'pruned' ? [] : changes;
  return [`${kind}/${name} ${outcome} (dry run)`, ...shown.map((change) => `  ${changeText(change)}`)];
}

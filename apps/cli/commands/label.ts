import type { Command } from 'commander';
import { editLabels, splitEdits } from '../cluster-edits.js';
import { examples } from '../flags.js';
import { addConnectionFlags, connect, type ConnectionFlags } from '../hub-connection.js';

export function addLabelCommand(program: Command): void {
  addConnectionFlags(program.command('label'))
    .description("change a cluster's labels")
    .usage('[options] cluster NAME... KEY=VALUE... KEY-...')
    .argument('<words...>')
    .option('--overwrite', 'allow a label to get a new value')
    .addHelpText(
      'after',
      examples({ 'Set env, remove canary': 'fleetgauge label cluster prod-1 env=prod canary-' }),
    )
    .action(async (words: string[], flags: ConnectionFlags & { overwrite?: boolean }) => {
      const { names, edits } = splitEdits(words, 'key=value or key-');
      const client = await connect(flags);
      for (const name of names) {
        await client.editCluster(name, ({ labels }) => ({
          labels: editLabels(labels, edits, flags.overwrite),
        }));
        console.log(`cluster/${name} labeled`);
      }
    });
}

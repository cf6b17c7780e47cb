import type { Command } from 'commander';
import type { Registration } from '#contracts/cluster.js';
import { editTaints, splitEdits } from '../cluster-edits.js';
import { examples } from '../flags.js';
import { addConnectionFlags, connect, type ConnectionFlags } from '../hub-connection.js';

export function addTaintCommand(program: Command): void {
  addConnectionFlags(program.command('taint'))
    .description("change a cluster's taints")
    .usage('[options] cluster NAME... KEY[=VALUE]:EFFECT... KEY[:EFFECT]-...')
    .argument('<words...>')
    .option('--overwrite', 'allow a taint to get a new value')
    .addHelpText(
      'after',
      examples({
        'Keep new work away': 'fleetgauge taint cluster prod-1 maintenance=upgrade:NoSchedule',
        'Let it back': 'fleetgauge taint cluster prod-1 maintenance-',
      }),
    )
    .action(async (words: string[], flags: ConnectionFlags & { overwrite?: boolean }) => {
      const { names, edits } = splitEdits(words, 'key[=value]:Effect or key-');
      const client = await connect(flags);
      for (const name of names) {
        await client.editCluster(name, ({ taints }) => ({
          taints: editTaints(taints, edits, flags.overwrite) as Registration['taints'],
        }));
        console.log(`cluster/${name} taints updated`);
      }
    });
}

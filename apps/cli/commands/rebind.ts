import type { Command } from 'commander';
import { examples } from '../flags.js';
import { addConnectionFlags, connect, type ConnectionFlags } from '../hub-connection.js';
import { clusterNames } from '../kinds/index.js';

export function addRebindCommand(program: Command): void {
  addConnectionFlags(program.command('rebind'))
    .summary('let a rebuilt cluster report under its old name')
    .description("Forget a cluster's UID, so that the next snapshot binds the name anew.")
    .usage('[options] [cluster] NAME...')
    .argument('<words...>')
    .addHelpText('after', examples({ 'After rebuilding prod-1': 'fleetgauge rebind cluster prod-1' }))
    .action(async (words: string[], flags: ConnectionFlags) => {
      const names = /^clusters?(\/|$)/.test(words[0]!) ? clusterNames(words) : words;
      const client = await connect(flags);
      for (const name of names) {
        await client.rebindCluster(name);
        console.log(`cluster/${name} will be bound by its next snapshot`);
      }
    });
}

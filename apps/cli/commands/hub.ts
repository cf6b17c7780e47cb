import type { Command } from 'commander';
import { examples, repeated } from '../flags.js';
import { addHubFlags } from '../hub-flags.js';
import type { RunFlags } from '../run-hub.js';

export function addHubCommand(program: Command): void {
  addHubFlags(program.command('hub').description('run the hub'))
    .option('--context <name>', 'also run an agent for this kubeconfig context; repeatable', repeated)
    .option('--all-contexts', 'also run an agent for every context')
    .option('--kubeconfig <file>', 'where the contexts are; on its own, follow its current context')
    .option('--demo', 'feed a made-up fleet into a throw-away database, ignoring --data-dir and DATABASE_URL')
    .addHelpText(
      'after',
      examples({
        'Look around a sample fleet': 'fleetgauge hub --demo',
        'Follow two of your clusters': 'fleetgauge hub --context prod --context staging',
        'Take snapshots from agents elsewhere':
          'fleetgauge hub --host 0.0.0.0 --tls-cert-file hub.crt --tls-key-file hub.key',
      }),
    )
    .action(async (flags: RunFlags) => {
      const { runHub } = await import('../run-hub.js');
      await runHub(flags);
      process.exit(0);
    });
}

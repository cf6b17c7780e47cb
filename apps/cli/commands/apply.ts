import type { Command } from 'commander';
import { examples } from '../flags.js';
import { addConnectionFlags, connect, type ConnectionFlags } from '../hub-connection.js';

export function addApplyCommand(program: Command): void {
  const command = program
    .command('apply')
    .summary('define node groups from HyperNode manifests')
    .description('Define node groups from Volcano HyperNode manifests. Each is counted in every cluster.')
    .requiredOption('-f, --filename <files...>', 'files to read; - is standard input')
    .option('--dry-run', 'read and check the files, without a hub');
  addConnectionFlags(command)
    .addHelpText('after', examples({ 'Define racks and spines': 'fleetgauge apply -f hypernodes.yaml' }))
    .action(async (flags: ConnectionFlags & { filename: string[]; dryRun?: boolean }) => {
      const { readHyperNodes } = await import('../manifests/hyper-nodes.js');
      const groups = await readHyperNodes(flags.filename);
      const client = flags.dryRun ? undefined : await connect(flags);
      for (const { metadata, spec } of groups) {
        await client?.putNodeGroup(metadata.name, spec);
        console.log(`node-group/${metadata.name} ${client ? 'applied' : 'is valid'}`);
      }
    });
}

import { Argument, type Command, Option } from 'commander';
import { UsageError } from '../exit-codes.js';
import { examples } from '../flags.js';
import { addConnectionFlags, connect, type ConnectionFlags } from '../hub-connection.js';
import { warn } from '../output/terminal.js';

interface SetFlags extends ConnectionFlags {
  filename?: string[];
  none?: boolean;
}

export function addSetCommand(program: Command): void {
  const command = program
    .command('set')
    .summary("declare a cluster's node pools")
    .description(
      "Declare the node pools that a cluster's autoscaler adds to. They replace those declared before.",
    )
    .addArgument(new Argument('<what>').choices(['node-pools']))
    .argument('<cluster>')
    .option(
      '-f, --filename <files...>',
      'pools with name, nodeSelector, maxNodes and perhaps template; - is standard input',
    )
    .addOption(new Option('--none', 'take all the declarations back').conflicts('filename'));
  addConnectionFlags(command)
    .addHelpText(
      'after',
      examples({ 'A pool that is scaled to zero': 'fleetgauge set node-pools prod-1 -f pools.yaml' }),
    )
    .action(async (_what: string, cluster: string, flags: SetFlags) => {
      if (!flags.filename && !flags.none) throw new UsageError('give -f or --none');
      const { readNodePools } = await import('../manifests/node-pools.js');
      const nodePools = flags.filename ? await readNodePools(flags.filename) : [];
      const client = await connect(flags);
      await client.editCluster(cluster, () => ({ nodePools }));
      console.log(
        `cluster/${cluster} has ${nodePools.length} declared node pool${nodePools.length === 1 ? '' : 's'}`,
      );
      for (const { name, source, reasons } of (await client.listNodePools(cluster)).items)
        if (source === 'declared') for (const reason of reasons) warn(`node pool ${name}: ${reason}`);
    });
}

import type { Command } from 'commander';
import { HubError } from '#client/errors.js';
import { UsageError } from '../exit-codes.js';
import { examples } from '../flags.js';
import { addConnectionFlags, connect, type ConnectionFlags } from '../hub-connection.js';
import { kindNames, KINDS, parseTarget } from '../kinds/index.js';
import type { Kind } from '../kinds/kind.js';

type DeleteFlags = ConnectionFlags & { ignoreNotFound?: boolean };

export function addDeleteCommand(program: Command): void {
  const removable = KINDS.filter((kind) => 'remove' in kind);
  const command = program
    .command('delete')
    .description(`remove ${kindNames(removable)}`)
    .argument('<kind>', kindNames(removable))
    .argument('[names...]')
    .option('--ignore-not-found', 'succeed if it is gone already');
  addConnectionFlags(command)
    .addHelpText(
      'after',
      examples({
        'Forget a cluster, with its figures and tokens': 'fleetgauge delete cluster prod-1',
        'Forget all test clusters': 'fleetgauge get clusters -l env=test -o name | xargs fleetgauge delete',
      }),
    )
    .action((word: string, rest: string[], flags: DeleteFlags) => {
      const { kind, names } = parseTarget([word, ...rest], removable);
      return remove(kind, names, flags);
    });
}

export async function remove(kind: Kind, names: string[], flags: DeleteFlags): Promise<void> {
  if (names.length === 0) throw new UsageError(`name the ${kind.singular} to delete`);
  const client = await connect(flags);
  for (const name of names) {
    try {
      await kind.remove!(client, name);
      console.log(`${kind.singular}/${name} deleted`);
    } catch (error) {
      if (!(flags.ignoreNotFound && error instanceof HubError && error.status === 404)) throw error;
    }
  }
}

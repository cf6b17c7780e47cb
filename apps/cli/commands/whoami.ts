import type { Command } from 'commander';
import { addConnectionFlags, connect, type ConnectionFlags } from '../hub-connection.js';
import { NONE } from '../output/cells.js';
import { outputOption, printData } from '../output/formats.js';
import { scopeTexts } from '../output/scope.js';
import { field } from '../output/sections.js';
import { alignRows } from '../output/table.js';

export function addWhoamiCommand(program: Command): void {
  const command = program.command('whoami').description("show your token's role, team and scope");
  addConnectionFlags(command.addOption(outputOption(['json', 'yaml']))).action(
    async (flags: ConnectionFlags & { output?: 'json' | 'yaml' }) => {
      const identity = await (await connect(flags)).whoami();
      if (flags.output) return printData(identity, flags.output);
      const { id, description, role, team = NONE, expiresAt = 'never' } = identity;
      const rows = [
        ['Caller:', description ? `${description} (${id})` : id],
        ['Role:', role],
        ['Team:', team],
        ...field('Limits:', scopeTexts(identity)),
        ['Expires:', expiresAt],
      ];
      console.log(alignRows(rows).join('\n'));
    },
  );
}

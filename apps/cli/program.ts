// Every run loads these files, so they import zod, YAML, the hub and the agent only inside their actions.
import { readFileSync } from 'node:fs';
import { Command } from 'commander';
import { addAgentCommand } from './commands/agent.js';
import { addApplyCommand } from './commands/apply.js';
import { addCompletionCommand } from './commands/completion.js';
import { addDeleteCommand } from './commands/delete.js';
import { addDescribeCommand } from './commands/describe.js';
import { addFitCommand } from './commands/fit.js';
import { addGetCommand } from './commands/get.js';
import { addHubCommand } from './commands/hub.js';
import { addJoinCommand } from './commands/join.js';
import { addKarmadaServicesCommand } from './commands/karmada-services.js';
import { addLabelCommand } from './commands/label.js';
import { addPlaceCommand } from './commands/place.js';
import { addPushCommand } from './commands/push.js';
import { addRebindCommand } from './commands/rebind.js';
import { addSetCommand } from './commands/set.js';
import { addSimulateCommand } from './commands/simulate.js';
import { addTaintCommand } from './commands/taint.js';
import { addTokenCommand } from './commands/token.js';
import { addWhoamiCommand } from './commands/whoami.js';
import { EXIT_CODES_HELP } from './exit-codes.js';
import { examples } from './flags.js';

const COMMANDS: Record<string, ((program: Command) => void)[]> = {
  'Run:': [addHubCommand, addAgentCommand, addPushCommand],
  'Read:': [addGetCommand, addDescribeCommand, addFitCommand, addPlaceCommand, addSimulateCommand],
  'Manage:': [
    addJoinCommand,
    addApplyCommand,
    addLabelCommand,
    addTaintCommand,
    addSetCommand,
    addRebindCommand,
    addDeleteCommand,
    addTokenCommand,
    addWhoamiCommand,
    addKarmadaServicesCommand,
  ],
};

export function createProgram(): Command {
  const manifest = readFileSync(new URL('../../../package.json', import.meta.url), 'utf8');
  const { version, description } = JSON.parse(manifest) as { version: string; description: string };
  const program = new Command('fleetgauge')
    .description(description)
    .version(version)
    .exitOverride()
    .addHelpText(
      'after',
      examples({
        'Look around a sample fleet': 'fleetgauge hub --demo',
        'Follow every cluster in your kubeconfig': 'fleetgauge hub --all-contexts',
        'In another terminal': 'fleetgauge get clusters',
      }) + EXIT_CODES_HELP,
    );
  for (const [heading, commands] of Object.entries(COMMANDS)) {
    program.commandsGroup(heading);
    for (const add of commands) add(program);
  }
  addCompletionCommand(program.commandsGroup('Help:'));
  return program.helpCommand(true);
}

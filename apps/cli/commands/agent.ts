import type { Command } from 'commander';

export function addAgentCommand(program: Command): void {
  program.command('agent');
}

import type { Command } from 'commander';

export function addHubCommand(program: Command): void {
  program.command('hub');
}

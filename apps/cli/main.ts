#!/usr/bin/env node
import { Command } from 'commander';
import { addAgentCommand } from './commands/agent.js';
import { addHubCommand } from './commands/hub.js';

const program = new Command('fleetgauge');
addHubCommand(program);
addAgentCommand(program);

try {
  await program.parseAsync();
} catch (error) {
  console.error(`fleetgauge: ${error instanceof Error ? error.message : String(error)}`);
  process.exit(1);
}

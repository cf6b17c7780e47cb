#!/usr/bin/env node
import { CommanderError } from 'commander';
import { exitCodeOf } from './exit-codes.js';
import { printable } from './output/terminal.js';
import { createProgram } from './program.js';

// A reader such as `head` may leave early.
process.stdout.on('error', (error: NodeJS.ErrnoException) => {
  if (error.code !== 'EPIPE') throw error;
  process.exit(0);
});

try {
  await createProgram().parseAsync();
} catch (error) {
  // Commander has already printed its own errors.
  if (!(error instanceof CommanderError)) {
    console.error(`fleetgauge: ${printable(error instanceof Error ? error.message : String(error))}`);
  }
  process.exit(exitCodeOf(error));
}

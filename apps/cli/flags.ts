import { InvalidArgumentError } from 'commander';
import { parseDuration } from '#domain/duration.js';

/** Parses a flag that may be given several times. */
export function repeated(value: string, earlier: string[] = []): string[] {
  return [...earlier, value];
}

/** Parses a flag into milliseconds. */
export function durationFlag(value: string): number {
  try {
    return parseDuration(value);
  } catch (error) {
    throw new InvalidArgumentError((error as Error).message);
  }
}

/** Help text from commands keyed by their purpose. */
export function examples(commands: Record<string, string>): string {
  const entries = Object.entries(commands).map(([purpose, command]) => `  # ${purpose}\n  ${command}`);
  return `\nExamples:\n${entries.join('\n\n')}`;
}

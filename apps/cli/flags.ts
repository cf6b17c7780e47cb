import { InvalidArgumentError, Option } from 'commander';
import { parseDuration } from '#domain/kubernetes/duration.js';

/** Parses a flag that may be given several times. */
export function repeated(value: string, earlier: string[] = []): string[] {
  return [...earlier, value];
}

/** A selector that is given twice must hold twice, or the first would be lost and the selection be wider. */
export function selectorFlag(selector: string, earlier?: string): string {
  return earlier === undefined ? selector : `${earlier},${selector}`;
}

/** `--include`, which takes `a,b` as well as being repeated, and `scale-up` for `scaleUp`. */
export function includeOption(extras: readonly string[], description: string): Option {
  const plain = (name: string): string => name.trim().replace('-', '').toLowerCase();
  return new Option('--include <extras>', description)
    .choices(extras)
    .argParser((text, earlier: string[] = []) => {
      const named = text.split(',').map((name) => extras.find((extra) => plain(extra) === plain(name)));
      if (named.includes(undefined)) throw new InvalidArgumentError(`Choose from: ${extras.join(', ')}.`);
      return [...earlier, ...(named as string[])];
    });
}

/** Makes a flag parser of a domain parser, so that its error names the flag. */
export function parsedFlag<T>(parse: (value: string) => T): (value: string) => T {
  return (value) => {
    try {
      return parse(value);
    } catch (error) {
      throw new InvalidArgumentError((error as Error).message);
    }
  };
}

/** Parses a flag into milliseconds. */
export const durationFlag = parsedFlag(parseDuration);

export function countFlag(text: string): number {
  if (/^\d{1,9}$/.test(text)) return Number(text);
  throw new InvalidArgumentError('Expected a whole number.');
}

export function portFlag(text: string): number {
  if (/^\d+$/.test(text) && Number(text) <= 65_535) return Number(text);
  throw new InvalidArgumentError('Expected a port from 0 to 65535.');
}

export function dnsLabel(text: string): string {
  if (/^[a-z0-9](?:[-a-z0-9]{0,61}[a-z0-9])?$/.test(text)) return text;
  throw new InvalidArgumentError('Expected at most 63 lower-case letters, digits and inner "-".');
}

/** Help text from commands keyed by their purpose. */
export function examples(commands: Record<string, string>): string {
  const entries = Object.entries(commands).map(([purpose, command]) => `  # ${purpose}\n  ${command}`);
  return `\nExamples:\n${entries.join('\n\n')}`;
}

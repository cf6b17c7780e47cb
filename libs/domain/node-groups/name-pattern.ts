import { RE2JS, RE2JSException } from 're2js';
import { InvalidInput, quoted } from '../invalid-input.js';
import type { Steps } from '../steps.js';

const MAX_LENGTH = 256;
/** A short pattern can repeat its way to a long program, which every name is then run through. */
const MAX_INSTRUCTIONS = 1000;
/** In instructions times characters. The slowest patterns take about 10 ms for this many. */
const WORK_PER_STEP = 200_000;

/** One element of a pattern: an escape, a character class, a repetition or a single character. */
const TOKEN = /\\.|\[\^?\]?(?:\\.|\[:\^?\w+:\]|[^\]])*\]|\{\d*,?\d*\}|./gsu;
/** Flags, quoted text and numeric or named escapes change what the characters after them mean. */
const HARD_TO_READ = /\(\?[^:]|\\[QpPx\d]/;

/** Which names of a list match, one bit for each, as far as the list has been scanned. */
interface Scan {
  bits: Uint8Array;
  scanned: number;
}

/**
 * A HyperNode's RE2 pattern. It remembers what it found in a list of names, which may only grow at its end. The
 * compiled program is not kept, since it and its automaton can take megabytes.
 */
export class NamePattern {
  private readonly literal: string;
  private readonly scans = new WeakMap<readonly string[], Scan>();
  private isChecked = false;
  private fault?: InvalidInput;

  /** `field` is where the pattern stands, for errors. */
  constructor(
    private readonly text: string,
    private readonly field: string,
  ) {
    if (text.length === 0 || text.length > MAX_LENGTH) {
      throw new InvalidInput(`a pattern has 1 to ${MAX_LENGTH} characters`, field);
    }
    this.literal = requiredLiteral(text);
  }

  /** Throws InvalidInput if the pattern is malformed or too large. */
  check(): void {
    if (!this.isChecked) this.compile();
    if (this.fault) throw this.fault;
  }

  /** The positions of the names that match. */
  matchesIn(names: readonly string[]): number[] {
    Array.from(this.scan(names));
    const positions: number[] = [];
    this.scans.get(names)!.bits.forEach((byte, index) => {
      for (let bit = 0; byte >> bit; bit++) if ((byte >> bit) & 1) positions.push(index * 8 + bit);
    });
    return positions;
  }

  /** Looks at the names that it has not seen yet, and yields often so that the caller can pause. */
  *scan(names: readonly string[]): Steps {
    let program = this.isChecked ? undefined : this.compile();
    this.check();
    const scan = this.scans.get(names) ?? { bits: new Uint8Array(), scanned: 0 };
    this.scans.set(names, scan);
    while (scan.scanned < names.length) {
      if (scan.bits.length * 8 < names.length) {
        const bits = new Uint8Array(Math.ceil(names.length / 8));
        bits.set(scan.bits);
        scan.bits = bits;
      }
      for (let work = 0; work < WORK_PER_STEP && scan.scanned < names.length; scan.scanned++) {
        const name = names[scan.scanned]!;
        if (!name.includes(this.literal)) continue;
        program ??= this.compile()!;
        work += name.length * program.programSize();
        if (program.test(name)) scan.bits[scan.scanned >> 3]! |= 1 << (scan.scanned & 7);
      }
      yield;
    }
  }

  /** Sets `fault` and gives undefined if it cannot. */
  private compile(): RE2JS | undefined {
    this.isChecked = true;
    let cause = `expands to more than ${MAX_INSTRUCTIONS} instructions`;
    try {
      const program = RE2JS.compile(this.text);
      if (program.programSize() <= MAX_INSTRUCTIONS) return program;
    } catch (error) {
      if (!(error instanceof RE2JSException)) throw error;
      cause = `is not an RE2 pattern: ${error.message}`;
    }
    this.fault = new InvalidInput(`${quoted(this.text)} ${cause}`, this.field);
    return undefined;
  }
}

/**
 * The longest text that every match must contain, or "" if that is not plain to see. Looking for it is ten times as
 * fast as running the pattern. `^gpu-(a|b)-rack-12x?` gives `-rack-12`.
 */
export function requiredLiteral(pattern: string): string {
  if (HARD_TO_READ.test(pattern)) return '';
  const runs: string[][] = [[]];
  let depth = 0;
  for (const [token] of pattern.matchAll(TOKEN)) {
    if (token === '|' && depth === 0) return '';
    if (token === '(') depth++;
    if (token === ')') depth--;
    const character = /^(?:([\w-])|\\([.-]))$/.exec(token);
    if (character && depth === 0) {
      runs.at(-1)!.push(character[1] ?? character[2]!);
      continue;
    }
    // A repetition may leave out the character before it.
    if (/^[?*+{]/.test(token)) runs.at(-1)!.pop();
    runs.push([]);
  }
  return runs.reduce((longest, run) => (run.length > longest.length ? run : longest)).join('');
}

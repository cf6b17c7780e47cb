// kubectl takes the last of two equal keys without a word. But the first is then lost, and with it a whole object if
// the cause is a missing `---`.
import { quoted } from '../invalid-input.js';

export function repeatedKeyWarning(key: string, line: number): string {
  return `line ${line}: the key ${quoted(key)} is repeated, and only its last value counts, as in kubectl`;
}

const OBJECT_KEY = /^(apiVersion|kind|metadata|spec|items):/;
export const SEPARATOR = /^---(\s|$)/;

/** Finds where a YAML object starts with no `---` before it, as when two outputs are appended to one file. */
export class MissingSeparators {
  private keys: string[] = [];

  constructor(private readonly warn: (message: string) => void) {}

  /** Takes the lines in order. Indented ones may be left out. */
  isBefore(text: string, line: number): boolean {
    if (SEPARATOR.test(text)) this.keys = [];
    const key = OBJECT_KEY.exec(text)?.[1];
    if (!key) return false;
    const { keys } = this;
    if (!keys.includes(key)) {
      keys.push(key);
      return false;
    }
    const opensObject = key === 'apiVersion' || (key === 'kind' && keys[0] === key);
    if (!opensObject || keys.length === 1) return false;
    // Lists come from kubectl, which writes no separator.
    if (!keys.includes('items')) {
      this.warn(
        `line ${line}: the key "${key}" is repeated, and is read as the start of another object. ` +
          'Put "---" before it, or kubectl will take only the last object',
      );
    }
    this.keys = [key];
    return true;
  }
}

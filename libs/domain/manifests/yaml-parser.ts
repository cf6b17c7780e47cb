import type * as JsYaml from 'js-yaml';
import { repeatedKeyWarning } from './repeated-keys.js';
import { faultInLine, faultInScalar, foreignLineFault, SUSPECT_CHARACTER } from './stray-text.js';
import { MAX_DEPTH, numberAsWritten } from './values.js';

const MAX_ALIASED_VALUES = 1_000_000;

/** The parts of js-yaml that are used. The caller passes them, since Node and the browser want different builds. */
export type YamlLibrary = Pick<
  typeof JsYaml,
  | 'constructFromEvents'
  | 'CORE_SCHEMA'
  | 'defineScalarTag'
  | 'EVENT_ID'
  | 'floatCoreTag'
  | 'getScalarValue'
  | 'intCoreTag'
  | 'mergeTag'
  | 'NOT_RESOLVED'
  | 'parseEvents'
  | 'SCALAR_STYLE'
  | 'YAMLException'
>;

/** Some lines of a file. */
export interface YamlText {
  text: string;
  firstLine: number;
  warn: (message: string) => void;
}

/** A mapping, sequence or document that has been opened and not yet closed. */
interface Collection {
  /** Present for a mapping. */
  keys?: Set<string>;
  children: number;
}

export class YamlParser {
  private readonly schema: JsYaml.Schema;

  constructor(private readonly yaml: YamlLibrary) {
    const { CORE_SCHEMA, defineScalarTag, floatCoreTag, intCoreTag, mergeTag, NOT_RESOLVED } = yaml;
    this.schema = CORE_SCHEMA.withTags(
      mergeTag,
      [intCoreTag, floatCoreTag].map((tag) =>
        defineScalarTag(tag.tagName, {
          ...tag,
          resolve: (source, ...rest) =>
            tag.resolve(source, ...rest) === NOT_RESOLVED ? NOT_RESOLVED : numberAsWritten(source),
        }),
      ),
    );
  }

  documents(input: YamlText): unknown[] {
    const { text } = input;
    let documents: unknown[];
    try {
      const events = this.yaml.parseEvents(text, { maxDepth: MAX_DEPTH });
      this.checkEvents(events, input);
      // `json` lets the last of two equal keys win.
      documents = this.yaml.constructFromEvents(events, { source: text, schema: this.schema, json: true });
    } catch (cause) {
      if (!(cause instanceof this.yaml.YAMLException)) throw cause;
      const { line = 0, column = 0 } = cause.mark ?? {};
      const place = `line ${input.firstLine + line}, column ${column + 1}`;
      throw strayTextError(input, line) ?? new Error(`invalid YAML at ${place}: ${cause.reason}`, { cause });
    }
    // Text that YAML can make nothing of parses as one long string.
    const stray = documents.some((document) => typeof document === 'string') && strayTextError(input, 0);
    if (stray) throw stray;
    if (text.includes('&')) checkExpansion(documents, text.length + MAX_ALIASED_VALUES);
    return documents;
  }

  /** Finds what parses, but not as its writer meant: repeated keys, and characters that only look like YAML's. */
  private checkEvents(events: JsYaml.Event[], { text, firstLine, warn }: YamlText): void {
    const { EVENT_ID, getScalarValue, SCALAR_STYLE } = this.yaml;
    const hasSuspects = SUSPECT_CHARACTER.test(text);
    const lineAt = lineCounter(text, firstLine);
    const open: Collection[] = [];
    for (const event of events) {
      if (event.type === EVENT_ID.POP) {
        open.pop();
        continue;
      }
      const parent = open.at(-1);
      const keys = parent && parent.children++ % 2 === 0 ? parent.keys : undefined;
      if (event.type !== EVENT_ID.SCALAR) {
        if (event.type === EVENT_ID.ALIAS) continue;
        // This is how `{{ .Values.name }}` parses. The library refuses it too, but does not say where.
        if (keys && 'start' in event)
          this.yaml.YAMLException.throwAt(text, event.start, 'a key must be text');
        open.push({ keys: event.type === EVENT_ID.MAPPING ? new Set() : undefined, children: 0 });
        continue;
      }
      const isSuspect = hasSuspects && event.style === SCALAR_STYLE.PLAIN;
      if (!keys && !isSuspect) continue;
      const value = getScalarValue(text, event);
      const fault = isSuspect && faultInScalar(value);
      if (fault) {
        const line = lineAt(event.valueStart);
        // A value may be prose, but a key that holds such a character is a field that has been lost.
        if (keys) throw new Error(`invalid YAML at line ${line}: ${fault}`);
        warn(`line ${line}: the value holds ${fault}`);
      }
      if (keys?.has(value) && value !== '<<') {
        warn(`${repeatedKeyWarning(value, lineAt(event.valueStart))}. Is a "---" or a "-" missing?`);
      }
      keys?.add(value);
    }
  }
}

/** Gives the line of each position. They must be asked for in order. */
function lineCounter(text: string, firstLine: number): (position: number) => number {
  let line = firstLine;
  let counted = 0;
  return (position) => {
    for (; counted < position; counted++) if (text[counted] === '\n') line++;
    return line;
  };
}

/** A parser often gives up a line after the fault. `index` counts lines from 0. */
function strayTextError({ text, firstLine }: YamlText, index: number): Error | undefined {
  const lines = text.split('\n', index + 2);
  for (const [at, line] of lines.entries()) {
    const isNear = at === index || at === index - 1;
    const fault = isNear ? faultInLine(line) : foreignLineFault(line);
    if (fault) return new Error(`invalid YAML at line ${firstLine + at}: ${fault}`);
  }
  return undefined;
}

/** Aliases let a few lines stand for billions of values, or for an endless nesting. */
function checkExpansion(root: unknown, budget: number): void {
  const visit = (value: unknown, depth: number): void => {
    if (--budget < 0 || depth > MAX_DEPTH) throw new Error('YAML aliases expand to too much');
    if (typeof value === 'object' && value) for (const inner of Object.values(value)) visit(inner, depth + 1);
  };
  visit(root, 0);
}

// YAML parsers hold a whole document, and kubectl prints a cluster as one. So the text is cut between the
// entries of a top-level `items:`, which indentation alone marks, and each piece is parsed on its own.
import { MissingSeparators, SEPARATOR } from '#domain/manifests/repeated-keys.js';
import { type Fragment, isRecord, MAX_OBJECT_LENGTH, TOO_LARGE } from './fragment.js';
import { yamlParser } from './yaml-text.js';

/** Documents shorter than this are parsed whole, so that their aliases may reach across items. */
const WHOLE_LENGTH = 2 ** 20;
const PIECE_LENGTH = 2 ** 16;

const ITEMS_KEY = /^(["']?)items\1:\s*(#.*\s*)?$/;
const ENTRY = /^ *-(?=\s|$)/;

class YamlCutter {
  readonly ready: Fragment[] = [];
  private text = '';
  private line = 0;
  private firstLine = 1;
  /** What earlier pieces of this document held besides items. */
  private head?: Record<string, unknown>;
  private hasContent = false;
  private inItems = false;
  /** What the line of each entry starts with. */
  private entryPrefix?: string;
  private readonly missingSeparators: MissingSeparators;

  constructor(private readonly warn: (message: string) => void) {
    this.missingSeparators = new MissingSeparators(warn);
  }

  add(line: string): void {
    this.line++;
    if (!/^[\s#%]/.test(line)) this.noteTopLevel(line);
    if (this.inItems) {
      this.entryPrefix ??= ENTRY.exec(line)?.[0];
      const isLong = this.text.length > (this.head ? PIECE_LENGTH : WHOLE_LENGTH);
      if (isLong && this.entryPrefix && ENTRY.exec(line)?.[0] === this.entryPrefix) this.cut();
    }
    this.text += line;
    if (this.text.length > MAX_OBJECT_LENGTH) throw new Error(TOO_LARGE);
  }

  endDocument(unterminated = false): void {
    for (const parsed of this.parse()) {
      if (isRecord(parsed) && 'items' in parsed) {
        const { items, ...fields } = parsed;
        const document = { ...this.head, ...fields };
        if (typeof document.kind !== 'string' || !document.kind.endsWith('List')) {
          throw new Error(
            'the list is cut short: kubectl prints "kind: List" after the items, and it is missing',
          );
        }
        const isOpen = unterminated && this.inItems;
        this.ready.push({
          document,
          items: Array.isArray(items) ? items : undefined,
          last: true,
          unterminated: isOpen,
        });
      } else if (Array.isArray(parsed)) {
        this.ready.push({ document: {}, items: parsed, isBare: true, last: true, unterminated });
      } else if (parsed != null) {
        this.ready.push({ document: parsed, last: true, unterminated });
      }
    }
    this.text = '';
    this.firstLine = this.line;
    this.head = undefined;
    this.hasContent = this.inItems = false;
  }

  private noteTopLevel(line: string): void {
    const startsObject = this.missingSeparators.isBefore(line, this.line);
    if (startsObject || (this.hasContent && SEPARATOR.test(line))) this.endDocument();
    this.hasContent = true;
    if (ENTRY.test(line)) return;
    this.inItems = ITEMS_KEY.test(line);
    this.entryPrefix = undefined;
  }

  private parse(): unknown[] {
    return yamlParser.documents({ text: this.text, firstLine: this.firstLine, warn: this.warn });
  }

  private cut(): void {
    const { items, ...fields } = this.parse().at(-1) as { items: unknown[] | null };
    this.head = { ...this.head, ...fields };
    this.ready.push({ document: this.head, items: items ?? [], last: false });
    this.text = 'items:\n';
    this.firstLine = this.line - 1;
  }
}

export async function* yamlFragments(
  chunks: AsyncIterable<string>,
  warn: (message: string) => void,
): AsyncGenerator<Fragment> {
  const cutter = new YamlCutter(warn);
  let partial = '';
  for await (const chunk of chunks) {
    let start = 0;
    for (let end; (end = chunk.indexOf('\n', start) + 1) > 0; start = end) {
      cutter.add(partial + chunk.slice(start, end));
      partial = '';
    }
    partial += chunk.slice(start);
    if (partial.length > MAX_OBJECT_LENGTH) throw new Error(TOO_LARGE);
    yield* cutter.ready.splice(0);
  }
  if (partial) cutter.add(partial);
  cutter.endDocument(/[^\r]$/.test(partial));
  yield* cutter.ready;
}

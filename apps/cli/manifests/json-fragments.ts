import { Tokenizer, TokenParser, TokenType } from '@streamparser/json';
import { repeatedKeyWarning } from '#domain/manifests/repeated-keys.js';
import { faultInLine } from '#domain/manifests/stray-text.js';
import { MAX_DEPTH, numberAsWritten } from '#domain/manifests/values.js';
import { type Fragment, isRecord, MAX_OBJECT_LENGTH, TOO_LARGE } from './fragment.js';

const LINE_FEED = 0x0a;

class ExactTokenizer extends Tokenizer {
  protected override parseNumber(text: string): number {
    return numberAsWritten(text) as number;
  }
}

/** The chunk that is being parsed. It turns the tokenizer's byte offsets into lines. */
class CurrentChunk {
  bytes = Buffer.alloc(0);
  private start = 0;
  private counted = 0;
  private line = 1;

  replace(text: string): void {
    this.start += this.bytes.length;
    this.lineAt(Infinity);
    this.bytes = Buffer.from(text);
    this.counted = 0;
  }

  /** Offsets must be asked for in order. */
  lineAt(offset: number): number {
    const { bytes } = this;
    const end = Math.min(offset - this.start, bytes.length);
    let { counted, line } = this;
    for (; counted < end; counted++) if (bytes[counted] === LINE_FEED) line++;
    this.counted = counted;
    return (this.line = line);
  }

  /** Names the text at which the tokenizer gave up, if it is a known stray. */
  strayAt(message: string): string | undefined {
    const position = /at chunk position "(\d+)"/.exec(message)?.[1];
    if (!position) return undefined;
    const lineStart = this.bytes.lastIndexOf(LINE_FEED, Number(position)) + 1;
    const [rest = ''] = this.bytes.toString('utf8', Number(position)).split('\n', 1);
    const [line = ''] = this.bytes.toString('utf8', lineStart).split('\n', 1);
    const fault = rest.startsWith('#')
      ? 'JSON has no comments: remove it'
      : (faultInLine(rest) ?? faultInLine(line.replace(/^[\t ]+/, '')));
    return fault && `line ${this.lineAt(this.start + Number(position))}: ${fault}`;
  }
}

/** Reads JSON documents that follow one another. A bare array counts as a list. */
export async function* jsonFragments(
  chunks: AsyncIterable<string>,
  warn: (message: string) => void,
): AsyncGenerator<Fragment> {
  const tokenizer = new ExactTokenizer();
  const parser = new TokenParser({ separator: '' });
  const current = new CurrentChunk();
  const ready: Fragment[] = [];
  /** The keys so far of the open object at each depth. */
  const keys: Set<unknown>[] = [];
  let previous: unknown;
  let wasComma = false;
  let depth = 0;
  let offset = 0;
  let held = 0;

  tokenizer.onToken = (info) => {
    const { token } = info;
    offset = info.offset;
    if (token === TokenType.LEFT_BRACE || token === TokenType.LEFT_BRACKET) {
      if (++depth > MAX_DEPTH) throw new Error(`nested more than ${MAX_DEPTH} deep`);
      if (token === TokenType.LEFT_BRACE) keys[depth] = new Set();
    } else if (token === TokenType.RIGHT_BRACE || token === TokenType.RIGHT_BRACKET) {
      if (wasComma) throw new Error('a comma before a closing bracket: remove it');
      depth--;
    }
    parser.write(info);
    if (token === TokenType.COLON) {
      if (keys[depth]!.has(previous)) warn(repeatedKeyWarning(String(previous), current.lineAt(offset)));
      keys[depth]!.add(previous);
    }
    previous = info.value;
    wasComma = token === TokenType.COMMA;
  };
  parser.onValue = ({ value, parent, stack }) => {
    if (stack.length === 0) {
      const isList = Array.isArray(value) || (isRecord(value) && Array.isArray(value.items));
      ready.push({ document: Array.isArray(value) ? {} : value, items: isList ? [] : undefined, last: true });
    } else if (
      Array.isArray(parent) &&
      (stack.length === 1 || (stack.length === 2 && stack[1]!.key === 'items'))
    ) {
      ready.push({
        document: { ...stack[1]?.value },
        items: parent.splice(0),
        isBare: stack.length === 1,
        last: false,
      });
    }
  };

  for await (const chunk of chunks) {
    current.replace(chunk);
    try {
      tokenizer.write(current.bytes);
    } catch (cause) {
      const { message } = cause as Error;
      const stray = current.strayAt(message);
      const reason = message.replace(/ (at (chunk )?position|in state) .*/s, '');
      throw new Error(`invalid JSON ${stray ? `at ${stray}` : `after byte ${offset}: ${reason}`}`, { cause });
    }
    held = ready.length > 0 ? 0 : held + chunk.length;
    if (held > MAX_OBJECT_LENGTH) throw new Error(TOO_LARGE);
    yield* ready.splice(0);
  }
  if (depth > 0) throw new Error('the JSON is cut short: it ends before its last closing bracket');
}

import { Tokenizer, TokenParser, TokenType } from '@streamparser/json';
import {
  type Fragment,
  isRecord,
  MAX_DEPTH,
  MAX_OBJECT_LENGTH,
  numberAsWritten,
  TOO_LARGE,
} from './fragment.js';

class ExactTokenizer extends Tokenizer {
  protected override parseNumber(text: string): number {
    return numberAsWritten(text) as number;
  }
}

/** Reads JSON documents that follow one another. A bare array counts as a list. */
export async function* jsonFragments(chunks: AsyncIterable<string>): AsyncGenerator<Fragment> {
  const tokenizer = new ExactTokenizer();
  const parser = new TokenParser({ separator: '' });
  const ready: Fragment[] = [];
  let depth = 0;
  let offset = 0;
  let held = 0;

  tokenizer.onToken = (info) => {
    const { token } = info;
    offset = info.offset;
    if (token === TokenType.LEFT_BRACE || token === TokenType.LEFT_BRACKET) depth++;
    else if (token === TokenType.RIGHT_BRACE || token === TokenType.RIGHT_BRACKET) depth--;
    if (depth > MAX_DEPTH) throw new Error(`nested more than ${MAX_DEPTH} deep`);
    parser.write(info);
  };
  parser.onValue = ({ value, parent, stack }) => {
    if (stack.length === 0) {
      const isList = Array.isArray(value) || (isRecord(value) && Array.isArray(value.items));
      ready.push({ document: Array.isArray(value) ? {} : value, items: isList ? [] : undefined, last: true });
    } else if (
      Array.isArray(parent) &&
      (stack.length === 1 || (stack.length === 2 && stack[1]!.key === 'items'))
    ) {
      ready.push({ document: { ...stack[1]?.value }, items: parent.splice(0), last: false });
    }
  };

  for await (const chunk of chunks) {
    try {
      tokenizer.write(chunk);
    } catch (cause) {
      const reason = (cause as Error).message.replace(/ (at (chunk )?position|in state) .*/s, '');
      throw new Error(`invalid JSON after byte ${offset}: ${reason}`, { cause });
    }
    held = ready.length > 0 ? 0 : held + chunk.length;
    if (held > MAX_OBJECT_LENGTH) throw new Error(TOO_LARGE);
    yield* ready.splice(0);
  }
  if (depth > 0) throw new Error('the JSON is cut short: it ends before its last closing bracket');
}

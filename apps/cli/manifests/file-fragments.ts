import { pipeline } from 'node:stream';
import { DecodeStream } from 'encoding-sniffer';
import { withoutContainerLogs } from './container-logs.js';
import type { Content } from './content.js';
import { type Fragment, MAX_OBJECT_LENGTH } from './fragment.js';
import { peek } from './peek.js';

/** Two opening braces are a template. A comment before the JSON is left to its parser to name. */
const JSON_START = /^\s*(\/\/.*\r?\n\s*)*(\[|\{(?!\{))/;

/** Reads JSON or YAML. The text decides which, since standard input has no file name. */
export async function* fileFragments(
  { isTar, bytes }: Content,
  warn: (message: string) => void,
  onStart?: (text: string) => void,
): AsyncGenerator<Fragment> {
  if (isTar) throw new Error('is a tar archive, not JSON or YAML');
  // A byte order mark overrides the encoding that is named.
  const decoded = pipeline(bytes, new DecodeStream({ userEncoding: 'utf-8' }), () => {});
  let length = 0;
  const [seen, text] = await peek(
    withoutContainerLogs(decoded),
    (chunk) => chunk.trim() !== '' || (length += chunk.length) > MAX_OBJECT_LENGTH,
  );
  const start = seen.join('');
  onStart?.(start);
  if (JSON_START.test(start)) yield* (await import('./json-fragments.js')).jsonFragments(text, warn);
  else yield* (await import('./yaml-fragments.js')).yamlFragments(text, warn);
}

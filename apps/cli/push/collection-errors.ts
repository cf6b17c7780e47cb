import type { Content } from '../manifests/content.js';
import { fileFragments } from '../manifests/file-fragments.js';
import { isRecord } from '../manifests/fragment.js';
import { someOf } from './namespace-coverage.js';

const MAX_LENGTH = 300;

/** What a support bundle's `KIND-errors.json` reports, if anything: it holds messages, or one for each namespace. */
export async function collectionError(content: Content): Promise<string | undefined> {
  for await (const { document, items = [] } of fileFragments(content, () => {})) {
    const byNamespace = isRecord(document) ? document : {};
    const [message] = [...items, ...Object.values(byNamespace)];
    if (message === undefined) continue;
    const text = (typeof message === 'string' ? message : JSON.stringify(message)).slice(0, MAX_LENGTH);
    const namespaces = someOf(Object.keys(byNamespace));
    return namespaces ? `in ${namespaces}: ${text}` : text;
  }
  return undefined;
}

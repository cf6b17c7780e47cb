import { encodingOf, PROTOBUF } from './encodings.js';
import type { KubeApi } from './kube-api.js';
import { KubeError } from './kube-error.js';
import type { Resource } from './resources.js';

/** Few pages spare the API server; JSON pages are smaller because each is parsed whole. */
const PAGE_SIZE = { protobuf: 2000, json: 500 };

/** The API server itself gives up on a list after 60 s. */
const PAGE_SILENCE_MS = 65_000;

export function acceptedTypes({ protobuf }: Resource<unknown>): string {
  return protobuf ? `${PROTOBUF}, application/json` : 'application/json';
}

/** Hands over every item, page by page, and gives the resourceVersion to watch from. Throws unless complete. */
export async function list<Item>(
  api: KubeApi,
  resource: Resource<Item>,
  take: (item: Item) => void,
  signal?: AbortSignal,
): Promise<string> {
  const { path, fieldSelector, protobuf } = resource;
  const limit = protobuf ? PAGE_SIZE.protobuf : PAGE_SIZE.json;
  // One buffer serves every page: a new one each time would pile up until a full garbage collection.
  let buffer = Buffer.alloc(0);

  for (let next: string | undefined; ;) {
    let length = 0;
    let contentType = '';
    const query = { limit, fieldSelector, continue: next };
    const call = { query, accept: acceptedTypes(resource), silenceMs: PAGE_SILENCE_MS, signal };
    await api.stream('GET', path, call, (chunk, type) => {
      contentType = type;
      if (length + chunk.length > buffer.length) {
        const larger = Buffer.allocUnsafeSlow(4 * (length + chunk.length));
        buffer.copy(larger, 0, 0, length);
        buffer = larger;
      }
      length += chunk.copy(buffer, length);
    });

    try {
      const { metadata, items } = encodingOf(contentType, protobuf).page(buffer.subarray(0, length));
      if (!metadata?.resourceVersion || items === undefined) throw new Error('not a list');
      for (const item of items ?? []) take(item);
      if (!metadata.continue) return metadata.resourceVersion;
      if (metadata.continue === next) throw new Error('the same page again');
      next = metadata.continue;
    } catch (error) {
      throw new KubeError('InvalidResponse', `the answer to ${path}: ${(error as Error).message}`);
    }
  }
}

import { type Encoding, encodingOf, statusError, type WatchEvent } from './encodings.js';
import type { KubeApi } from './kube-api.js';
import { KubeError } from './kube-error.js';
import { acceptedTypes } from './list.js';
import type { Resource } from './resources.js';

/** Well above the largest object that etcd stores. */
const MAX_EVENT_BYTES = 16 * 2 ** 20;

export interface WatchOptions {
  resourceVersion: string;
  /** The server ends the watch after this long. */
  timeoutSeconds: number;
  silenceMs: number;
  signal?: AbortSignal;
}

export type ObjectEvent<Item> = Exclude<WatchEvent<Item>, { type: 'ERROR' }>;

/** One watch request. Resolves when the server ends it in good order; an ERROR event is thrown. */
export async function watch<Item>(
  api: KubeApi,
  resource: Resource<Item>,
  { resourceVersion, timeoutSeconds, silenceMs, signal }: WatchOptions,
  take: (event: ObjectEvent<Item>) => void,
): Promise<void> {
  const { path, fieldSelector, protobuf } = resource;
  const query = { watch: true, allowWatchBookmarks: true, fieldSelector, resourceVersion, timeoutSeconds };
  let encoding: Encoding<Item> | undefined;
  let rest: Buffer = Buffer.alloc(0);

  await api.stream(
    'GET',
    path,
    { query, accept: acceptedTypes(resource), silenceMs, signal },
    (chunk, type) => {
      encoding ??= encodingOf(type, protobuf);
      rest = rest.length > 0 ? Buffer.concat([rest, chunk]) : chunk;
      try {
        for (let length; (length = encoding.eventLength(rest)); rest = rest.subarray(length)) {
          const event = encoding.event(rest.subarray(0, length));
          if (event.type === 'ERROR') throw statusError(event.object);
          take(event);
        }
        if (rest.length > MAX_EVENT_BYTES) throw new Error(`an event of more than ${MAX_EVENT_BYTES} bytes`);
      } catch (error) {
        if (error instanceof KubeError) throw error;
        throw new KubeError('InvalidResponse', `the watch of ${path}: ${(error as Error).message}`);
      }
    },
  );
  if (rest.length > 0) throw new KubeError('InvalidResponse', `the watch of ${path} ended inside an event`);
}

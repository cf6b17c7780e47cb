import { encodingOf, PROTOBUF, statusError, type WatchEvent } from './encodings.js';
import type { KubeApi } from './kube-api.js';
import { KubeError } from './kube-error.js';
import type { Resource } from './resources.js';

// Every page has a fixed cost for the API server, so pages grow for as long as they arrive quickly.
const FIRST_PAGE = 500;
const PAGE_GROWTH = 4;
const QUICK_PAGE_MS = 5000;

/** The API server itself gives up on a list after 60 s. */
const PAGE_SILENCE_MS = 65_000;

export interface ListOptions {
  /** Lets the server answer from its cache, which may lag etcd. That is far less work for it, and comes as one page. */
  mayLag?: boolean;
  signal?: AbortSignal;
}

export interface WatchOptions {
  resourceVersion: string;
  /** The server ends the watch after this long. */
  timeoutSeconds: number;
  silenceMs: number;
  signal?: AbortSignal;
}

function acceptedTypes({ protobuf }: Resource<unknown>): string {
  return protobuf ? `${PROTOBUF}, application/json` : 'application/json';
}

/** Hands over every item, page by page, and gives the resourceVersion to watch from. Throws unless complete. */
export async function list<Item>(
  api: KubeApi,
  resource: Resource<Item>,
  take: (item: Item) => void,
  { mayLag, signal }: ListOptions = {},
): Promise<string> {
  const { path, fieldSelector, protobuf, largestPage = FIRST_PAGE } = resource;
  let limit = Math.min(FIRST_PAGE, largestPage);
  for (let next: string | undefined; ;) {
    const startedAt = performance.now();
    const query = {
      limit,
      fieldSelector,
      continue: next,
      resourceVersion: mayLag && !next ? '0' : undefined,
    };
    const call = { query, accept: acceptedTypes(resource), silenceMs: PAGE_SILENCE_MS, signal };
    const metadata = await api.stream('GET', path, call, (type) => encodingOf(type, protobuf).page(take));
    if (!metadata?.resourceVersion)
      throw new KubeError('InvalidResponse', `the answer to ${path} is not a list`);
    if (!metadata.continue) return metadata.resourceVersion;
    if (metadata.continue === next) throw new KubeError('InvalidResponse', `${path} repeats one page`);
    next = metadata.continue;
    if (performance.now() - startedAt < QUICK_PAGE_MS) limit = Math.min(PAGE_GROWTH * limit, largestPage);
  }
}

/** One watch request. Resolves when the server ends it in good order; an ERROR event is thrown. */
export function watch<Item>(
  api: KubeApi,
  resource: Resource<Item>,
  { resourceVersion, timeoutSeconds, silenceMs, signal }: WatchOptions,
  take: (event: Exclude<WatchEvent<Item>, { type: 'ERROR' }>) => void,
): Promise<void> {
  const { path, fieldSelector, protobuf } = resource;
  const query = { watch: true, allowWatchBookmarks: true, fieldSelector, resourceVersion, timeoutSeconds };
  const call = { query, accept: acceptedTypes(resource), silenceMs, longestWaitSeconds: 0, signal };
  return api.stream('GET', path, call, (type) =>
    encodingOf(type, protobuf).events((event) => {
      if (event.type === 'ERROR') throw statusError(event.object);
      take(event);
    }),
  );
}

/**
 * Throws if the server has not reached this resourceVersion, as after a restore of etcd. A watch from there
 * reports no error: it just never has an event.
 */
export async function checkReached(
  api: KubeApi,
  resource: Resource<unknown>,
  { resourceVersion, silenceMs, signal }: Omit<WatchOptions, 'timeoutSeconds'>,
): Promise<void> {
  const { path, fieldSelector, protobuf, isForOneName } = resource;
  const call = {
    query: { limit: 1, fieldSelector: isForOneName ? fieldSelector : undefined },
    accept: acceptedTypes(resource),
    silenceMs,
    longestWaitSeconds: 0,
    signal,
  };
  const metadata = await api
    .stream('GET', path, call, (type) => encodingOf(type, protobuf).page(() => undefined))
    .catch((error: KubeError) => {
      // A server that sheds lists may still serve watches well, and the next quiet watch asks again.
      if (error.status !== 429) throw error;
    });
  const current = metadata?.resourceVersion ?? '';
  if (/^\d+ \d+$/.test(`${current} ${resourceVersion}`) && BigInt(current) < BigInt(resourceVersion)) {
    throw new KubeError('Expired', `${path} went back from version ${resourceVersion} to ${current}`, 410);
  }
}

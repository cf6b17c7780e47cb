import { createParser } from 'eventsource-parser';
import type { ClusterSelectors, WatchEvent } from '#contracts/cluster-query.js';
import type { Cluster, ClusterList } from '#contracts/cluster.js';
import { HubError, HubUnreachable } from './errors.js';
import type { Transport } from './transport.js';

/** The hub writes a comment every 10 s, so this much silence means that the connection is dead. */
const SILENCE_MS = 30_000;
const MAX_BACKOFF_MS = 5000;

export type WatchOptions = ClusterSelectors & {
  /** A list's revision. Without one, the first event is LISTED. */
  since?: string;
  signal?: AbortSignal;
  /** Called with the cause each time the connection is lost, and with nothing each time it is made. */
  onConnection?: (error?: Error) => void;
};

/** LISTED replaces all that came before. It is sent again whenever the watch is too far behind to resume. */
export type ClusterEvent = WatchEvent | { type: 'LISTED'; revision: string; clusters: Cluster[] };

/** Ends when the signal aborts, and throws only on an error that a retry cannot fix, such as 401. */
export async function* watchClusters(
  http: Transport,
  options: WatchOptions,
): AsyncGenerator<ClusterEvent, void> {
  const { since: start, signal, onConnection, ...selectors } = options;
  let since = start;
  let failures = 0;
  while (!signal?.aborted) {
    try {
      if (since === undefined) {
        const list = await listAll(http, selectors, signal);
        since = list.revision;
        yield { type: 'LISTED', revision: since, clusters: list.items };
      }
      const connected = (): void => {
        failures = 0;
        onConnection?.();
      };
      for await (const event of stream(http, { ...selectors, since }, signal, connected)) {
        since = event.revision;
        yield event;
      }
    } catch (error) {
      if (signal?.aborted) return;
      if (error instanceof HubError && error.status === 410) since = undefined;
      else if (isPassing(error)) onConnection?.(error);
      else throw error;
    }
    const backoff = Math.min(MAX_BACKOFF_MS, 100 * 2 ** failures++);
    await new Promise((resolve) => setTimeout(resolve, backoff * (0.5 + Math.random() / 2)));
  }
}

/** The hub pages a list that is too large for one answer, even without a limit. */
async function listAll(
  http: Transport,
  selectors: ClusterSelectors,
  signal?: AbortSignal,
): Promise<ClusterList> {
  let list: ClusterList | undefined;
  do {
    const query = { ...selectors, continue: list?.continue };
    const page: ClusterList = await http.json('GET', 'v1/clusters', { query, signal });
    list = { ...page, items: [...(list?.items ?? []), ...page.items] };
  } while (list.continue);
  return list;
}

export function isPassing(error: unknown): error is Error {
  return (
    error instanceof HubUnreachable ||
    (error instanceof HubError && (error.status === 429 || error.status >= 500))
  );
}

async function* stream(
  http: Transport,
  query: ClusterSelectors & { since: string },
  signal: AbortSignal | undefined,
  connected: () => void,
): AsyncGenerator<WatchEvent, void> {
  const connection = new AbortController();
  const close = (): void => connection.abort();
  /** The deadline runs only while waiting for the hub, not while the caller works on an event. */
  async function promptly<T>(step: Promise<T>): Promise<T> {
    const timer = setTimeout(() => connection.abort(new Error('the watch has gone silent')), SILENCE_MS);
    return step.finally(() => clearTimeout(timer));
  }

  signal?.throwIfAborted();
  signal?.addEventListener('abort', close);
  try {
    const response = await promptly(http.open('GET', 'v1/watch', { query, signal: connection.signal }));
    connected();
    const reader = response.body!.pipeThrough(new TextDecoderStream()).getReader();
    const events: WatchEvent[] = [];
    const parser = createParser({ onEvent: ({ data }) => void events.push(JSON.parse(data) as WatchEvent) });
    for (;;) {
      const { done, value } = await promptly(http.reach(reader.read()));
      if (done) return;
      parser.feed(value);
      yield* events.splice(0);
    }
  } finally {
    signal?.removeEventListener('abort', close);
    close();
  }
}

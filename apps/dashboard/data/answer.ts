import { keepPreviousData, QueryClient, useQuery } from '@tanstack/preact-query';
import { isPassing } from '#client/watch.js';

/** The pause after a request, as a multiple of the time it took, so that a costly answer is fetched seldom. */
const PAUSE_FACTOR = 10;

export const queries = new QueryClient({
  defaultOptions: {
    queries: {
      // A page that is opened again must not start with figures from its last visit.
      gcTime: 0,
      retry: (_failures, error) => isPassing(error),
      retryDelay: (failures) => Math.min(5000, 500 * 2 ** failures),
      // A hub on this machine is in reach without a network.
      networkMode: 'always',
      structuralSharing: false,
    },
  },
});

export interface Question<T> {
  /** Another key is another question, which is asked at once. */
  key: unknown[];
  /** When this changes, the same question is asked again after a pause. */
  version: unknown;
  ask: () => Promise<T>;
  leastPauseMs?: number;
}

export interface Answer<T> {
  /** The latest answer. It is kept when a refresh fails. */
  value?: T;
  /** When it came, by the browser's clock. */
  time: number;
  error?: string;
  /** `value` answers the question before. It stays for the moment, so that the page does not jump. */
  isSuperseded: boolean;
}

export function useAnswer<T>({ key, version, ask, leastPauseMs = 500 }: Question<T>): Answer<T> {
  const { data, dataUpdatedAt, failureReason, isPlaceholderData } = useQuery({
    queryKey: key,
    async queryFn() {
      const start = performance.now();
      const value = await ask();
      return { value, version, tookMs: performance.now() - start };
    },
    placeholderData: keepPreviousData,
    refetchInterval: ({ state: { data } }) =>
      !!data && data.version !== version && Math.max(leastPauseMs, PAUSE_FACTOR * data.tookMs),
  });
  const value = isPlaceholderData && failureReason ? undefined : data?.value;
  return { value, time: dataUpdatedAt, error: failureReason?.message, isSuperseded: isPlaceholderData };
}

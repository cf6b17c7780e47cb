import { useEffect, useRef, useState } from 'preact/hooks';
import { isPassing } from '#client/watch.js';

const LEAST_PAUSE_MS = 1000;
/** The pause after a request, as a multiple of the time it took, so that a large answer is fetched seldom. */
const PAUSE_FACTOR = 10;
const MOST_PAUSE_MS = 10_000;

export interface Answer<T> {
  /** The latest answer. It is kept when a refresh fails. */
  value?: T;
  error?: string;
}

/** Fetches at once when `question` changes, and after a pause when `trigger` changes or the request failed. */
export function useAnswer<T>(question: string, trigger: unknown, ask: () => Promise<T>): Answer<T> {
  const [state, setState] = useState<Answer<T> & { question: string }>();
  const askAgain = useRef<() => void>(undefined);

  useEffect(() => askAgain.current?.(), [trigger]);
  useEffect(() => {
    let ended = false;
    let wanted = false;
    let busy = false;
    async function run(): Promise<void> {
      wanted = true;
      if (busy) return;
      busy = true;
      while (wanted && !ended) {
        wanted = false;
        const start = performance.now();
        const outcome = await ask().then(
          (value) => ({ value, error: undefined }),
          (error: Error) => {
            wanted ||= isPassing(error);
            return { error: error.message };
          },
        );
        if (ended) return;
        setState((old) => ({ ...(old?.question === question && old), ...outcome, question }));
        const pause = Math.min(MOST_PAUSE_MS, PAUSE_FACTOR * (performance.now() - start));
        await new Promise((resolve) => setTimeout(resolve, Math.max(LEAST_PAUSE_MS, pause)));
      }
      busy = false;
    }
    askAgain.current = () => void run();
    void run();
    return () => void (ended = true);
  }, [question]);

  return state?.question === question ? state : {};
}

// A browser restores the scroll position at once, when the page is still empty. This waits for it to fill.

const PATIENCE_MS = 5000;

/** By the id that each history entry is given in its state. */
const positions = new Map<unknown, number>();
let entry: unknown;
let restoring = new AbortController();

export function keepScrollPositions(): void {
  history.scrollRestoration = 'manual';
  for (const type of ['wheel', 'touchstart', 'keydown', 'mousedown'])
    addEventListener(type, () => restoring.abort(), { passive: true });
  addEventListener('popstate', enter);
  enter();
}

function enter(): void {
  positions.set(entry, scrollY);
  restoring.abort();
  if (history.state === null) history.replaceState(Math.random(), '');
  entry = history.state;
}

/** Where this history entry was left, or else to the top. */
export function restoreScroll(): void {
  const position = positions.get(entry) ?? 0;
  scrollTo(0, position);
  if (position === 0) return;
  const growth = new ResizeObserver(() => scrollTo(0, position));
  growth.observe(document.body);
  restoring = new AbortController();
  AbortSignal.any([restoring.signal, AbortSignal.timeout(PATIENCE_MS)]).onabort = () => growth.disconnect();
}

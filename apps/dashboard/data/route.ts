// All view state is in the fragment, as in #/clusters/prod-1?range=7d, so the hub serves one page.
import { signal } from '@preact/signals';

export interface Route {
  path: string;
  params: URLSearchParams;
}

type Changes = Record<string, string | undefined>;

export function routeInAddress(): Route {
  // The link that the hub prints, #token=..., has parameters and no path.
  const [, path = '/', query] = /^#?(\/[^?&]*)?[?&]?(.*)$/.exec(location.hash)!;
  return { path, params: new URLSearchParams(query) };
}

export const route = signal(routeInAddress());

// A press of the mouse takes the focus from a field, which applies its text. If the page changed at once, what was
// pressed would move away before the release, and the click would be lost. So the page waits for the release.
let isPressed = false;
let shown = location.hash;

function show(): void {
  if (isPressed || shown === location.hash) return;
  shown = location.hash;
  route.value = routeInAddress();
}

addEventListener('hashchange', show);
addEventListener('mousedown', () => (isPressed = true), true);
for (const type of ['mouseup', 'dragend', 'contextmenu', 'keydown', 'hashchange']) {
  addEventListener(type, () => ((isPressed = false), setTimeout(show)), true);
}

export function linkTo(path: string, params: Changes = {}): string {
  const query = new URLSearchParams(
    Object.entries(params).filter((pair): pair is [string, string] => !!pair[1]),
  );
  return `#${path}${query.size > 0 ? `?${query}` : ''}`;
}

export const clusterLink = (name: string, params?: Changes): string => linkTo(`/clusters/${name}`, params);

/** Adds no history entry, so that Back leaves the page rather than undoing a sort. */
export function setParams(changes: Changes): void {
  const { path, params } = routeInAddress();
  history.replaceState(history.state, '', linkTo(path, { ...Object.fromEntries(params), ...changes }));
  show();
}

export function param(name: string): string | undefined {
  return route.value.params.get(name) || undefined;
}

/** The parameter if it is one of the options, else the fallback. */
export function option<T extends string>(name: string, options: readonly T[], fallback: T): T {
  const value = param(name);
  return options.find((each) => each === value) ?? fallback;
}

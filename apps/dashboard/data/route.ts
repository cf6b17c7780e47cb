// All view state is in the fragment, as in #/clusters/prod-1?range=7d, so the hub serves one page.
import { SharedValue } from './shared-value.js';

export interface Route {
  path: string;
  params: URLSearchParams;
}

type Changes = Record<string, string | undefined>;

function current(): Route {
  const [, path, query] = /^#?([^?]*)\??(.*)$/.exec(location.hash)!;
  return { path: path || '/', params: new URLSearchParams(query) };
}

export const route = new SharedValue(current());
addEventListener('hashchange', () => route.set(current()));

export function replaceFragment(fragment: string): void {
  history.replaceState(null, '', fragment);
  route.set(current());
}

export function linkTo(path: string, params: Changes = {}): string {
  const query = new URLSearchParams(
    Object.entries(params).filter((pair): pair is [string, string] => !!pair[1]),
  );
  return `#${path}${query.size > 0 ? `?${query}` : ''}`;
}

export const clusterLink = (name: string): string => linkTo(`/clusters/${name}`);

/** Adds no history entry, so that Back leaves the page rather than undoing a sort. */
export function setParams(changes: Changes): void {
  const { path, params } = route.get();
  replaceFragment(linkTo(path, { ...Object.fromEntries(params), ...changes }));
}

export function useParam(name: string): string | undefined {
  return route.use().params.get(name) || undefined;
}

/** The parameter if it is one of the options, else the fallback. */
export function useOption<T extends string>(name: string, options: readonly T[], fallback: T): T {
  const value = useParam(name);
  return options.find((option) => option === value) ?? fallback;
}

import { replaceFragment } from './route.js';
import { SharedValue } from './shared-value.js';

const KEY = 'fleetgauge.token';

export const session = new SharedValue<{ token?: string; endedBecause?: string }>({
  token: sessionStorage.getItem(KEY) ?? localStorage.getItem(KEY) ?? undefined,
});

/** The token lasts as long as the tab, unless it is to be remembered. */
export function signIn(token: string, remember = false): void {
  (remember ? localStorage : sessionStorage).setItem(KEY, token);
  session.set({ token });
}

export function signOut(endedBecause?: string): void {
  sessionStorage.clear();
  localStorage.removeItem(KEY);
  session.set({ endedBecause });
}

/** Signs in from the link that the hub prints, and removes the token from the address bar and the history. */
export function takeTokenFromLink(): void {
  const token = new URLSearchParams(location.hash.slice(1)).get('token');
  if (token === null) return;
  replaceFragment('#/');
  if (token) signIn(token);
}

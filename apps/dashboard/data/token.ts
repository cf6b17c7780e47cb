import { signal } from '@preact/signals';

const TOKEN_KEY = 'fleetgauge.token';
/** Changed by each sign-out. A tab keeps a copy beside its token, so even one that was asleep then can tell. */
const SIGN_OUT_KEY = 'fleetgauge.sign-out';

function keptToken(): string | undefined {
  if (sessionStorage.getItem(SIGN_OUT_KEY) !== localStorage.getItem(SIGN_OUT_KEY)) sessionStorage.clear();
  return sessionStorage.getItem(TOKEN_KEY) ?? localStorage.getItem(TOKEN_KEY) ?? undefined;
}

/** `problem` says why the last sign-in ended, or why a link's token was not taken. */
export const session = signal<{ token?: string; problem?: string }>({ token: keptToken() });

function followOtherTabs(): void {
  const token = keptToken();
  if (token !== session.peek().token) session.value = { token };
}

addEventListener('storage', followOtherTabs);
addEventListener('pageshow', followOtherTabs);

/** The token lasts as long as the tab, unless it is to be remembered. */
export function signIn(token: string, remember = false): void {
  const lastSignOut = localStorage.getItem(SIGN_OUT_KEY);
  if (lastSignOut) sessionStorage.setItem(SIGN_OUT_KEY, lastSignOut);
  (remember ? localStorage : sessionStorage).setItem(TOKEN_KEY, token);
  session.value = { token };
}

/** In every tab. */
export function signOut(): void {
  sessionStorage.clear();
  localStorage.removeItem(TOKEN_KEY);
  localStorage.setItem(SIGN_OUT_KEY, String(Math.random()));
  session.value = {};
}

/** Forgets this tab's token, which the hub refuses. Another that is remembered on the device stays, and takes over. */
export function dropToken(problem: string): void {
  for (const storage of [sessionStorage, localStorage])
    if (storage.getItem(TOKEN_KEY) === session.peek().token) storage.removeItem(TOKEN_KEY);
  session.value = { token: keptToken(), problem };
}

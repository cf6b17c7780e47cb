// Signing in at the hub's OpenID provider. The provider's ID token then serves as the page's token.
import type { Problem } from '#contracts/problem.js';
import type { SignedIn, SignInEnd, SignInStart, StartedSignIn } from '#contracts/sign-in.js';
import { checkToken, HUB_URL } from './hub-client.js';
import { dropToken, session, signIn, signOut } from './token.js';

const ATTEMPT_KEY = 'fleetgauge.sign-in-attempt';
const SIGNED_IN_KEY = 'fleetgauge.single-sign-on';
/** A token that is refused sooner than this would be refused again, and the page would go round in circles. */
const LEAST_LIFE_MS = 5000;

type Attempt = { attempt: SignInEnd['attempt']; page: string };
type Kept = SignedIn & { time: number };

function kept<Value>(key: string): Value | undefined {
  return (JSON.parse(sessionStorage.getItem(key) ?? 'null') as Value | null) ?? undefined;
}

async function ask<Answer>(step: string, body?: SignInStart | SignInEnd): Promise<Answer> {
  const posted = body && {
    method: 'POST',
    headers: { 'content-type': 'application/json' },
    body: JSON.stringify(body),
  };
  const response = await fetch(`${HUB_URL}/auth/${step}`, posted);
  if (!response.ok) throw new Error(((await response.json()) as Problem).detail);
  return (await response.json()) as Answer;
}

export async function offersSingleSignOn(): Promise<boolean> {
  return (await ask<{ singleSignOn: boolean }>('methods')).singleSignOn;
}

/** Leaves the page. */
export async function startSingleSignOn(): Promise<void> {
  const { url, attempt } = await ask<StartedSignIn>('start', { redirectUri: `${HUB_URL}/` });
  sessionStorage.setItem(ATTEMPT_KEY, JSON.stringify({ attempt, page: location.hash } satisfies Attempt));
  location.assign(url);
}

/** If the provider has just sent the browser back: signs in, or says why not, and returns to the page that was open. */
export async function endSingleSignOn(): Promise<void> {
  if (!new URLSearchParams(location.search).has('state')) return;
  const [started, callbackUrl] = [kept<Attempt>(ATTEMPT_KEY), location.href];
  sessionStorage.removeItem(ATTEMPT_KEY);
  history.replaceState(null, '', location.pathname + (started?.page ?? ''));
  dispatchEvent(new HashChangeEvent('hashchange'));
  try {
    if (!started) throw new Error('that sign-in was not started in this tab');
    const signedIn = await ask<SignedIn>('end', { callbackUrl, attempt: started.attempt });
    await checkToken(signedIn.token);
    signIn(signedIn.token);
    sessionStorage.setItem(SIGNED_IN_KEY, JSON.stringify({ ...signedIn, time: Date.now() } satisfies Kept));
  } catch (error) {
    session.value = { ...session.peek(), problem: (error as Error).message };
  }
}

function ofThisToken(): Kept | undefined {
  const record = kept<Kept>(SIGNED_IN_KEY);
  return record?.token === session.peek().token ? record : undefined;
}

/** An ID token is short-lived. While the provider still knows the person, it gives another without asking. */
export function replaceRefusedToken(problem: string): void {
  const record = ofThisToken();
  dropToken(record ? 'your sign-in has ended' : problem);
  if (record && Date.now() - record.time > LEAST_LIFE_MS) startSingleSignOn().catch(() => {});
}

/** In every tab, and at the provider too. */
export function signOutEverywhere(): void {
  const url = ofThisToken()?.signOutUrl;
  signOut();
  if (url) location.assign(url);
}

import type { JSX } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import { checkToken } from '../data/hub-client.js';
import { offersSingleSignOn, startSingleSignOn } from '../data/single-sign-on.js';
import { signIn } from '../data/token.js';
import { sentence } from '../figures/words.js';
import { Notice } from '../parts/panel.js';
import { Brand } from './header.js';

export function SignIn({ problem }: { problem?: string }): JSX.Element {
  const [error, setError] = useState(problem);
  const [hasProvider, setHasProvider] = useState(false);
  useEffect(() => void offersSingleSignOn().then(setHasProvider, () => {}), []);
  useEffect(() => void (document.title = 'Sign in · fleetgauge'), []);

  async function submit(form: FormData): Promise<void> {
    const token = (form.get('token') as string).trim();
    try {
      await checkToken(token);
      signIn(token, form.has('remember'));
    } catch (refusal) {
      setError((refusal as Error).message);
    }
  }

  return (
    <main class="sign-in">
      <p class="brand">
        <Brand />
      </p>
      <form
        class="panel"
        onSubmit={(event) => {
          event.preventDefault();
          void submit(new FormData(event.currentTarget));
        }}
      >
        <h1>Sign in</h1>
        {hasProvider && (
          <>
            <button
              type="button"
              class="primary"
              onClick={() => void startSingleSignOn().catch(({ message }: Error) => setError(message))}
            >
              Continue with single sign-on
            </button>
            <p class="muted">Or use a token of the hub’s own:</p>
          </>
        )}
        <label class="field">
          <span>Token</span>
          <input name="token" type="password" autocomplete="off" required autofocus />
        </label>
        <label class="check">
          <input name="remember" type="checkbox" /> Stay signed in on this device
        </label>
        {error && <Notice tone="bad">{sentence(error)}</Notice>}
        <button class={hasProvider ? undefined : 'primary'}>Sign in</button>
        {!hasProvider && (
          <>
            <p class="muted">
              Open the link that the hub printed when it started, or make a read-only token:
            </p>
            <pre>fleetgauge token create --role reader</pre>
          </>
        )}
      </form>
    </main>
  );
}

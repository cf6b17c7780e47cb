import { LRUCache } from 'lru-cache';
import * as client from 'openid-client';
import type { SignedIn, SignInEnd, SignInStart, StartedSignIn } from '#contracts/sign-in.js';
import { HttpProblem } from '../http/problem.js';
import type { Log } from '../log.js';
import type { OidcSettings } from '../settings.js';
import { causeOf, issuerFetch } from './issuer-fetch.js';

/** Short, so that a browser is seldom sent to a provider that is down. */
const DISCOVERED_FOR_MS = 5000;

/**
 * The dashboard's authorization code flow, with PKCE. The hub makes the exchange, so that the page talks to no other
 * origin and a client secret stays here. The hub keeps nothing in between, so any api process can end a sign-in.
 */
export class SignIn {
  private readonly providers = new LRUCache<string, client.Configuration>({
    max: 1,
    ttl: DISCOVERED_FOR_MS,
    fetchMethod: () => this.discover(),
  });

  constructor(
    private readonly settings: OidcSettings,
    private readonly log: Log,
  ) {}

  async start({ redirectUri }: SignInStart): Promise<StartedSignIn> {
    const attempt = {
      verifier: client.randomPKCECodeVerifier(),
      state: client.randomState(),
      nonce: client.randomNonce(),
    };
    const url = client.buildAuthorizationUrl(await this.provider(), {
      redirect_uri: redirectUri,
      scope: [...new Set(['openid', ...this.settings.scopes])].join(' '),
      code_challenge: await client.calculatePKCECodeChallenge(attempt.verifier),
      code_challenge_method: 'S256',
      state: attempt.state,
      nonce: attempt.nonce,
    });
    return { url: url.href, attempt };
  }

  async end({ callbackUrl, attempt }: SignInEnd): Promise<SignedIn> {
    const [provider, callback] = [await this.provider(), new URL(callbackUrl)];
    const checks = {
      pkceCodeVerifier: attempt.verifier,
      expectedState: attempt.state,
      expectedNonce: attempt.nonce,
    };
    const tokens = await client
      .authorizationCodeGrant(provider, callback, checks)
      .catch((error: Error & { error?: string }) => {
        this.log.logger.debug({ cause: causeOf(error), error: error.error }, 'sign-in failed');
        const code = /^\w{1,64}$/.test(error.error ?? '') ? ` (${error.error})` : '';
        throw new HttpProblem(401, `the provider did not sign you in${code}`);
      });
    const token = tokens.id_token!;
    const back = { id_token_hint: token, post_logout_redirect_uri: callback.origin + callback.pathname };
    const canEnd = provider.serverMetadata().end_session_endpoint !== undefined;
    return { token, signOutUrl: canEnd ? client.buildEndSessionUrl(provider, back).href : undefined };
  }

  private async provider(): Promise<client.Configuration> {
    let provider: client.Configuration | undefined;
    await this.log.attempt(
      'reaching the sign-in provider',
      async () => (provider = await this.providers.fetch('')),
    );
    if (provider) return provider;
    throw new HttpProblem(503, "the sign-in provider cannot be reached; the hub's own tokens still work", {
      retryAfterSeconds: 5,
    });
  }

  private discover(): Promise<client.Configuration> {
    const { issuer, clientId, clientSecret } = this.settings;
    // Only an issuer on loopback may be plain HTTP.
    const execute = issuer.startsWith('http:') ? [client.allowInsecureRequests] : [];
    const options = { execute, [client.customFetch]: issuerFetch };
    return client.discovery(new URL(issuer), clientId, clientSecret, undefined, options).catch((cause) => {
      throw new Error(causeOf(cause), { cause });
    });
  }
}

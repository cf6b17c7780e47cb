import { setTimeout as sleep } from 'node:timers/promises';
import { createLocalJWKSet, errors, type JSONWebKeySet, type JWTVerifyGetKey } from 'jose';
import { isSafeIssuer } from '#contracts/agent-identity.js';
import { quoted } from '#domain/invalid-input.js';
import { HttpProblem } from '../http/problem.js';
import type { Log } from '../log.js';
import { causeOf, issuerFetch } from './issuer-fetch.js';

/** A key that the issuer has withdrawn is trusted for about this long. */
const REFRESH_MS = 5 * 60_000;
/** Anybody can send a token with a made-up key id, so the issuer is asked no more often than this. */
const GAP_MS = 1000;
const GAP_AFTER_FAILURE_MS = 5000;

/** One issuer's public keys, found through its discovery document. The last known ones outlast its outages. */
export class IssuerKeys {
  private keys?: JWTVerifyGetKey;
  private fetchedAt = -Infinity;
  private triedAt = -Infinity;
  private hasFailed = false;
  private fetching?: Promise<void>;

  constructor(
    private readonly issuer: string,
    private readonly log: Log,
  ) {}

  readonly keyFor: JWTVerifyGetKey = async (header, token) => {
    if (this.keys) {
      if (performance.now() - this.fetchedAt > REFRESH_MS) void this.refresh();
      try {
        return await this.keys(header, token);
      } catch (error) {
        if (!(error instanceof errors.JWKSNoMatchingKey)) throw error;
      }
    }
    await this.refresh();
    if (this.keys) return this.keys(header, token);
    throw new HttpProblem(503, "the keys of the token's issuer cannot be fetched; see the hub's log", {
      retryAfterSeconds: 5,
    });
  };

  /** Calls share one request. */
  private async refresh(): Promise<void> {
    const sinceMs = performance.now() - this.triedAt;
    if (this.hasFailed && sinceMs < GAP_AFTER_FAILURE_MS) return;
    await (this.fetching ??= sleep(Math.max(0, GAP_MS - sinceMs)).then(async () => {
      this.hasFailed = !(await this.log.attempt(`fetching the keys of ${this.issuer}`, () => this.fetch()));
      this.triedAt = performance.now();
      this.fetching = undefined;
    }));
  }

  private async fetch(): Promise<void> {
    const discovery = `${this.issuer.replace(/\/$/, '')}/.well-known/openid-configuration`;
    const { issuer, jwks_uri: address = '' } = await jsonAt<{ issuer?: string; jwks_uri?: string }>(
      discovery,
    );
    if (issuer !== this.issuer) throw new Error(`its discovery document is of the issuer ${quoted(issuer)}`);
    const isPlainToo = this.issuer.startsWith('http:') && isSafeIssuer(address);
    if (!address.startsWith('https://') && !isPlainToo)
      throw new Error(`its jwks_uri, ${quoted(address)}, is not https`);
    this.keys = createLocalJWKSet(await jsonAt<JSONWebKeySet>(address));
    this.fetchedAt = performance.now();
  }
}

async function jsonAt<Answer>(url: string): Promise<Answer> {
  try {
    const response = await issuerFetch(url);
    if (!response.ok) throw new Error(`it answered ${response.status}`);
    return (await response.json()) as Answer;
  } catch (cause) {
    throw new Error(`${url}: ${causeOf(cause)}`, { cause });
  }
}

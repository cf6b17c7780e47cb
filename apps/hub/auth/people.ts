import type { JWTPayload } from 'jose';
import { LRUCache } from 'lru-cache';
import type { OidcConfig } from '#contracts/oidc-config.js';
import { type Scope, scopeIn } from '#domain/access/scope.js';
import { own } from '#domain/lookup.js';
import { HttpProblem } from '../http/problem.js';
import type { Log } from '../log.js';
import { type Caller, hasExpired } from './caller.js';
import { IssuerKeys } from './issuer-keys.js';
import { verifiedClaims } from './signed-token.js';

/** A signature costs several reads to check, so it is checked once in this time. */
const VERIFIED_FOR_MS = 60_000;

/** Takes the OpenID provider's tokens, and gives each person what the first of their mapped groups has. */
export class People {
  readonly issuer: string;
  private readonly keys: IssuerKeys;
  private readonly scopes: (Scope | null)[];
  private readonly verified = new LRUCache<string, Caller>({
    max: 10_000,
    ttl: VERIFIED_FOR_MS,
    ttlResolution: 1000,
  });

  constructor(
    private readonly config: OidcConfig,
    private readonly log: Log,
  ) {
    this.issuer = config.issuer;
    this.keys = new IssuerKeys(config.issuer, log);
    this.scopes = config.groups.map(scopeIn);
  }

  known(hash: string): Caller | undefined {
    const caller = this.verified.get(hash);
    return caller && !hasExpired(caller) ? caller : undefined;
  }

  async identify(token: string, hash: string): Promise<Caller> {
    const { issuer, clientId, audiences, groups, groupsClaim } = this.config;
    const claims = await verifiedClaims(token, this.keys.keyFor, {
      issuer,
      audience: [clientId, ...audiences],
    });
    const theirs = [claimAt(claims, groupsClaim)].flat();
    const index = groups.findIndex(({ group }) => theirs.includes(group));
    if (index < 0) {
      this.log.logger.debug(
        { subject: claims.sub, claims: Object.keys(claims), groups: theirs },
        'no group is mapped',
      );
      throw new HttpProblem(403, 'you are in no group that has access to this hub');
    }
    const name = [claims.email, claims.preferred_username, claims.name].find(
      (each) => typeof each === 'string',
    );
    const caller: Caller = {
      id: `oidc:${oneLine(String(claims.sub))}`,
      role: groups[index]!.role,
      cluster: null,
      description: name ? oneLine(name) : null,
      scope: this.scopes[index]!,
      expiresAt: new Date(claims.exp * 1000),
    };
    this.verified.set(hash, caller);
    return caller;
  }
}

/** A claim's name, or a path such as `realm_access.roles`. */
function claimAt(claims: JWTPayload, name: string): unknown {
  const inside = (value: unknown, key: string): unknown => own(Object(value) as Record<string, unknown>, key);
  return own(claims, name) ?? name.split('.').reduce(inside, claims);
}

const oneLine = (text: string): string => text.slice(0, 256).replace(/\p{Cc}/gu, ' ');

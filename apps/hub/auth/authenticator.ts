import { Injectable } from '@nestjs/common';
import { CacheSync } from '../fleet/cache-sync.js';
import { FleetCache } from '../fleet/fleet-cache.js';
import { HttpProblem } from '../http/problem.js';
import { Log } from '../log.js';
import { HubSettings } from '../settings.js';
import { agentOf, type Caller, hasExpired } from './caller.js';
import { People } from './people.js';
import { hashOf, SECRET_PREFIX } from './secret.js';
import { ServiceAccounts } from './service-accounts.js';
import { issuerIn, TokenRefused } from './signed-token.js';
import { TokenUses } from './token-uses.js';

/** Finds out whose a bearer token is. */
@Injectable()
export class Authenticator {
  private readonly admin: Caller;
  private readonly people?: People;
  private readonly serviceAccounts: ServiceAccounts;

  constructor(
    { adminToken, oidc }: HubSettings,
    private readonly fleet: FleetCache,
    private readonly sync: CacheSync,
    private readonly uses: TokenUses,
    private readonly log: Log,
  ) {
    const unlimited = { cluster: null, description: null, scope: null, expiresAt: null };
    this.admin = { id: 'admin', hash: hashOf(adminToken!), role: 'admin', ...unlimited };
    this.people = oidc && new People(oidc, log);
    this.serviceAccounts = new ServiceAccounts(log);
  }

  /** From memory alone. The caller's token may have expired. */
  known(hash: string): Caller | undefined {
    if (hash === this.admin.hash) return this.admin;
    const token = this.fleet.tokensByHash.get(hash);
    if (token) {
      if (!hasExpired(token)) this.uses.note(token.id);
      return token;
    }
    const cluster = this.fleet.clustersByAgentHash.get(hash);
    return cluster === undefined ? this.people?.known(hash) : agentOf(cluster);
  }

  /** For a token that is not `known`. `cluster` is the one that the request reports on, if it is a snapshot. */
  async identify(secret: string, hash: string, cluster?: string): Promise<Caller> {
    const issuer = issuerIn(secret);
    const accountOf = (): ReturnType<ServiceAccounts['trustedBy']> =>
      this.serviceAccounts.trustedBy(this.fleet.clusters.get(cluster ?? '')?.record, issuer);
    // Another process may have issued the token, or registered the agent, a moment ago.
    if (secret.startsWith(SECRET_PREFIX) || (cluster !== undefined && !accountOf()))
      await this.sync.tryCatchUp();
    const known = this.known(hash);
    if (known) return known;
    try {
      const account = accountOf();
      if (account) return await this.serviceAccounts.verify(secret, account).then(() => agentOf(cluster!));
      if (this.people && issuer === this.people.issuer) return await this.people.identify(secret, hash);
      if (issuer !== undefined) throw new TokenRefused('its issuer is not trusted for this request');
    } catch (error) {
      if (!(error instanceof TokenRefused)) throw error;
      // The answer is the same for every cause, so that it tells nothing of what is registered.
      this.log.logger.debug(
        { issuer: issuer?.slice(0, 512), cluster, cause: error.message },
        'signed token refused',
      );
    }
    throw new HttpProblem(
      401,
      secret.startsWith('eyJ') ? 'the token is not accepted' : 'the token is unknown or has been revoked',
    );
  }
}

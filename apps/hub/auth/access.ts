import { Injectable } from '@nestjs/common';
import type { FastifyRequest } from 'fastify';
import { type Permission, rolesWith } from '#domain/roles.js';
import type { TokenRecord } from '#store/repositories/tokens.js';
import { FleetCache } from '../fleet/fleet-cache.js';
import { CacheSync } from '../fleet/cache-sync.js';
import { HttpProblem } from '../http/problem.js';
import { HubSettings } from '../settings.js';
import { hashOf, SECRET_PREFIX } from './secret.js';

export type Caller = Pick<TokenRecord, 'id' | 'hash' | 'role' | 'cluster' | 'description' | 'expiresAt'>;

declare module 'fastify' {
  interface FastifyRequest {
    /** Set on every route that has a permission. */
    caller: Caller;
  }
}

const GUARDED = /^\/(v1|metrics)\b/;

/** Finds out who is calling, and whether they may. */
@Injectable()
export class Access {
  private readonly admin: Caller;

  constructor(
    settings: HubSettings,
    private readonly fleet: FleetCache,
    private readonly sync: CacheSync,
  ) {
    this.admin = {
      id: 'admin',
      hash: hashOf(settings.adminToken!),
      role: 'admin',
      cluster: null,
      description: null,
      expiresAt: null,
    };
  }

  /** Sets `request.caller`, or refuses. It takes a callback, since a promise would slow every read. */
  check(request: FastifyRequest, done: (refusal?: HttpProblem) => void): void {
    const { url, config } = request.routeOptions;
    if (!GUARDED.test(url ?? request.url)) return done();
    const secret = /^Bearer +(\S+)$/i.exec(request.headers.authorization ?? '')?.[1];
    if (!secret) return done(new HttpProblem(401, 'a token is needed: send "Authorization: Bearer TOKEN"'));

    const hash = hashOf(secret);
    // A route that names no permission is closed rather than open.
    const decide = (): void =>
      done(this.admit(request, hash, url ? (config.permission ?? 'administer') : undefined));
    // Another process may have issued the token a moment ago.
    if (!this.find(hash) && secret.startsWith(SECRET_PREFIX)) void this.sync.tryCatchUp().then(decide);
    else decide();
  }

  /** False once the caller's token has expired or been revoked. */
  isValid({ hash }: Caller): boolean {
    const caller = this.find(hash);
    return caller !== undefined && !hasExpired(caller);
  }

  require(caller: Caller, permission: Permission): void {
    const refusal = refusalOf(caller, permission);
    if (refusal) throw refusal;
  }

  /** `permission` is absent for a path that has no route, which any valid token may learn. */
  private admit(request: FastifyRequest, hash: string, permission?: Permission): HttpProblem | undefined {
    const caller = this.find(hash);
    if (!caller) return new HttpProblem(401, 'the token is unknown or has been revoked');
    if (hasExpired(caller)) return new HttpProblem(401, 'the token has expired');
    request.caller = caller;
    if (
      permission === 'report' &&
      caller.role === 'agent' &&
      caller.cluster !== (request.params as { name?: string }).name
    ) {
      return new HttpProblem(403, `this token reports on the cluster "${caller.cluster}" only`);
    }
    return permission && refusalOf(caller, permission);
  }

  private find(hash: string): Caller | undefined {
    return hash === this.admin.hash ? this.admin : this.fleet.tokensByHash.get(hash);
  }
}

function hasExpired({ expiresAt }: Caller): boolean {
  return expiresAt !== null && expiresAt.getTime() <= Date.now();
}

function refusalOf({ role }: Caller, permission: Permission): HttpProblem | undefined {
  const roles = rolesWith(permission);
  return roles.includes(role)
    ? undefined
    : new HttpProblem(403, `this needs the role ${roles.join(' or ')}, not ${role}`);
}

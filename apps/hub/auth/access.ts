import { Injectable } from '@nestjs/common';
import type { FastifyRequest } from 'fastify';
import type { Scope } from '#domain/access/scope.js';
import { getOrCreate } from '#domain/lookup.js';
import { type Permission, rolesWith } from '#domain/roles.js';
import { FleetCache } from '../fleet/fleet-cache.js';
import { HttpProblem } from '../http/problem.js';
import { FleetView } from '../scope/fleet-view.js';
import { Authenticator } from './authenticator.js';
import { type Caller, hasExpired } from './caller.js';
import { hashOf } from './secret.js';

const GUARDED = /^\/(v1|api|metrics)\b/;

/** Decides whether a caller may use a route, and what it may see there. */
@Injectable()
export class Access {
  private readonly wholeFleet: FleetView;
  private readonly views = new WeakMap<Scope, FleetView>();

  constructor(
    private readonly authenticator: Authenticator,
    private readonly fleet: FleetCache,
  ) {
    this.wholeFleet = new FleetView(fleet);
  }

  /** Sets `request.caller` and `request.fleet`, or refuses. It takes a callback, since a promise would slow every read. */
  check(request: FastifyRequest, done: (refusal?: Error) => void): void {
    const { url, config } = request.routeOptions;
    if (!GUARDED.test(url ?? request.url)) return done();
    const { authorization = '' } = request.headers;
    // Not one pattern for it all, which would go through a long token on every read.
    const scheme = /^Bearer +/i.exec(authorization)?.[0];
    const secret = scheme && authorization.slice(scheme.length);
    if (!secret) return done(new HttpProblem(401, 'a token is needed: send "Authorization: Bearer TOKEN"'));

    // A route that names no permission is closed rather than open.
    const permission = url ? (config.permission ?? 'administer') : undefined;
    const hash = hashOf(secret);
    const known = this.authenticator.known(hash);
    if (known) return done(this.admit(request, known, permission));
    this.authenticator
      .identify(secret, hash, permission === 'report' ? clusterIn(request) : undefined)
      .then((caller) => done(this.admit(request, caller, permission)), done);
  }

  /** False once the caller's token has expired or been revoked. */
  isValid(caller: Caller): boolean {
    return !hasExpired(caller) && (!caller.hash || this.authenticator.known(caller.hash) !== undefined);
  }

  require(caller: Caller, permission: Permission): void {
    const refusal = refusalOf(caller, permission);
    if (refusal) throw refusal;
  }

  /** `permission` is absent for a path that has no route, which any valid token may learn. */
  private admit(request: FastifyRequest, caller: Caller, permission?: Permission): HttpProblem | undefined {
    if (hasExpired(caller)) return new HttpProblem(401, 'the token has expired');
    const { scope } = caller;
    request.caller = caller;
    request.fleet = scope
      ? getOrCreate(this.views, scope, () => new FleetView(this.fleet, scope))
      : this.wholeFleet;
    if (permission === 'report' && caller.role === 'agent' && caller.cluster !== clusterIn(request))
      return new HttpProblem(403, `this token reports on the cluster "${caller.cluster}" only`);
    return permission && refusalOf(caller, permission);
  }
}

const clusterIn = ({ params }: FastifyRequest): string | undefined => (params as { name?: string }).name;

function refusalOf({ role }: Caller, permission: Permission): HttpProblem | undefined {
  const roles = rolesWith(permission);
  return roles.includes(role)
    ? undefined
    : new HttpProblem(403, `this needs the role ${roles.join(' or ')}, not ${role}`);
}

import { Injectable, type OnModuleInit } from '@nestjs/common';
import { HttpAdapterHost } from '@nestjs/core';
import type { FastifyInstance, FastifyRequest } from 'fastify';
import { type Permission, rolesWith } from '#domain/roles.js';
import type { TokenRecord } from '#store/tokens.js';
import { Fleet } from '../fleet/fleet.js';
import { Follower } from '../fleet/follower.js';
import { Refusal } from '../http/problem.js';
import { HubSettings } from '../settings.js';
import { hashOf, SECRET_PREFIX } from './secret.js';

export type Caller = Pick<TokenRecord, 'id' | 'hash' | 'role' | 'cluster' | 'expiresAt'>;

declare module 'fastify' {
  interface FastifyRequest {
    caller: Caller;
  }
}

const GUARDED = /^\/(v1|metrics)\b/;

/** Checks tokens in Fastify's first hook, since a Nest guard runs only after the body has been read. */
@Injectable()
export class Access implements OnModuleInit {
  private readonly admin: Caller;

  constructor(
    settings: HubSettings,
    private readonly fleet: Fleet,
    private readonly follower: Follower,
    private readonly http: HttpAdapterHost,
  ) {
    this.admin = {
      id: 'admin',
      hash: hashOf(settings.adminToken!),
      role: 'admin',
      cluster: null,
      expiresAt: null,
    };
  }

  onModuleInit(): void {
    this.http.httpAdapter
      .getInstance<FastifyInstance>()
      .addHook('onRequest', (request) => this.check(request));
  }

  /** False once the caller's token has expired or been revoked. */
  isValid({ hash }: Caller): boolean {
    const caller = this.find(hash);
    return caller !== undefined && !hasExpired(caller);
  }

  require({ role }: Caller, permission: Permission): void {
    const roles = rolesWith(permission);
    if (!roles.includes(role))
      throw new Refusal(403, `this needs the role ${roles.join(' or ')}, not ${role}`);
  }

  private async check(request: FastifyRequest): Promise<void> {
    const { url, config } = request.routeOptions;
    if (!GUARDED.test(url ?? request.url)) return;

    const secret = /^Bearer +(\S+)$/i.exec(request.headers.authorization ?? '')?.[1];
    if (!secret) throw new Refusal(401, 'a token is needed: send "Authorization: Bearer TOKEN"');
    const hash = hashOf(secret);
    // Another process may have issued it a moment ago.
    if (!this.find(hash) && secret.startsWith(SECRET_PREFIX)) await this.follower.tryCatchUp();
    const caller = this.find(hash);
    if (!caller) throw new Refusal(401, 'the token is unknown or has been revoked');
    if (hasExpired(caller)) throw new Refusal(401, 'the token has expired');

    // A route that names no permission is closed rather than open.
    if (url) this.require(caller, config.permission ?? 'administer');
    if (caller.role === 'agent' && url && caller.cluster !== (request.params as { name?: string }).name) {
      throw new Refusal(403, `this token reports on the cluster "${caller.cluster}" only`);
    }
    request.caller = caller;
  }

  private find(hash: string): Caller | undefined {
    return hash === this.admin.hash ? this.admin : this.fleet.tokensByHash.get(hash);
  }
}

function hasExpired({ expiresAt }: Caller): boolean {
  return expiresAt !== null && expiresAt.getTime() <= Date.now();
}

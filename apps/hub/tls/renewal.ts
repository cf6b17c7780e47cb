import type { Server } from 'node:tls';
import { Injectable, type OnModuleInit } from '@nestjs/common';
import { HttpAdapterHost } from '@nestjs/core';
import { PeriodicTasks } from '../periodic-tasks.js';
import { Log } from '../log.js';
import { HubSettings } from '../settings.js';
import type { KeyPair } from './key-pair.js';

/** Polled, since the kubelet replaces a Secret's files by moving a link, which a file watch misses. */
const POLL_MS = 5000;

/** Serves a renewed certificate on new connections, with no restart. */
@Injectable()
export class CertificateRenewal implements OnModuleInit {
  constructor(
    private readonly settings: HubSettings,
    private readonly tasks: PeriodicTasks,
    private readonly log: Log,
    private readonly http: HttpAdapterHost,
  ) {}

  onModuleInit(): void {
    const { tls } = this.settings;
    if (tls) this.follow(tls, this.http.httpAdapter.getHttpServer() as Server, 'the certificate');
  }

  follow(files: KeyPair, server: Server, what: string): void {
    this.tasks.every(POLL_MS, `reading ${what}`, () => {
      if (!files.reload()) return;
      server.setSecureContext(files.context);
      this.log.logger.info('serving a new certificate');
    });
  }
}

import { once } from 'node:events';
import { type AddressInfo, createServer, type Server, type Socket } from 'node:net';
import { createServer as createTlsServer } from 'node:tls';
import { type BeforeApplicationShutdown, Injectable, type OnApplicationBootstrap } from '@nestjs/common';
import { Fitter } from '../fit/fitter.js';
import { FleetCache } from '../fleet/fleet-cache.js';
import { listening } from '../listening.js';
import { Log } from '../log.js';
import { HubMetrics } from '../metrics/hub-metrics.js';
import { type EstimatorSettings, HubSettings } from '../settings.js';
import { CertificateRenewal } from '../tls/renewal.js';

/** Karmada's scheduler and descheduler each keep one for every cluster. */
const MAX_CONNECTIONS = 25_000;
const DRAIN_MS = 3000;

/** Opens the port for Karmada if it is asked for. Otherwise the hub loads no gRPC library. */
@Injectable()
export class EstimatorPort implements OnApplicationBootstrap, BeforeApplicationShutdown {
  private close?: () => void;

  constructor(
    private readonly settings: HubSettings,
    private readonly fleet: FleetCache,
    private readonly fitter: Fitter,
    private readonly metrics: HubMetrics,
    private readonly renewal: CertificateRenewal,
    private readonly log: Log,
  ) {}

  async onApplicationBootstrap(): Promise<void> {
    if (!this.settings.estimator) return;
    const { port, tls } = this.settings.estimator;
    const { ServerCredentials } = await import('@grpc/grpc-js');
    const { Estimator } = await import('./estimator.js');
    const { EstimatorCalls } = await import('./estimator-calls.js');
    const calls = new EstimatorCalls(new Estimator(this.fleet, this.fitter), this.metrics.registry, this.log);

    // The library is handed connections that are already secured, so that certificates renew as they do for HTTPS.
    const injector = calls.server.createConnectionInjector(ServerCredentials.createInsecure());
    const listener = tls ? this.secureListener(tls) : createServer({ noDelay: true });
    listener.on(tls ? 'secureConnection' : 'connection', (socket: Socket) =>
      injector.injectConnection(socket),
    );
    listener.maxConnections = MAX_CONNECTIONS;
    this.close = () => {
      listener.close();
      injector.drain(DRAIN_MS);
    };
    await listening(
      { host: this.settings.host, port },
      (host) => once(listener.listen(port, host), 'listening'),
      '--karmada-estimator-port',
    );
    this.log.logger.info({ port: (listener.address() as AddressInfo).port }, 'serving Karmada');
  }

  beforeApplicationShutdown(): void {
    this.close?.();
  }

  private secureListener(tls: NonNullable<EstimatorSettings['tls']>): Server {
    const listener = createTlsServer({
      ...tls.context,
      requestCert: true,
      rejectUnauthorized: true,
      ALPNProtocols: ['h2'],
      handshakeTimeout: 10_000,
      noDelay: true,
    });
    listener.on('tlsClientError', ({ message }, socket) => {
      this.log.logger.debug({ error: socket.authorizationError ?? message }, 'estimator client refused');
      socket.destroy();
    });
    this.renewal.follow(tls, listener, "the estimator's certificate");
    return listener;
  }
}

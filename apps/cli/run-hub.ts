import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { setFlagsFromString } from 'node:v8';
import { FleetgaugeClient } from '#client/client.js';
import { Log } from '#hub/log.js';
import type { HubSettings } from '#hub/settings.js';
import type { ContextFlags } from './contexts/members.js';
import { fetchTrusting } from './hub-fetch.js';
import { type HubFlags, hubSettings } from './hub-flags.js';
import { recordLocalHub } from './local-hubs.js';
import { startMessage } from './start-message.js';

export type RunFlags = HubFlags & ContextFlags & { demo?: boolean };

/** Runs the hub, and whatever feeds it from this process, until a signal comes. */
export async function runHub(flags: RunFlags): Promise<void> {
  const { demo, kubeconfig, oidcConfig, tlsCertFile } = flags;
  const settings: HubSettings = {
    ...(demo ? demoSettings(flags) : hubSettings(flags, process.env)),
    oidc: oidcConfig
      ? await (await import('./manifests/oidc-config.js')).readOidcConfig(oidcConfig, process.env)
      : undefined,
  };
  const choice =
    flags.context || flags.allContexts || kubeconfig
      ? (await import('./contexts/members.js')).chooseContexts(flags)
      : undefined;
  if (choice && settings.role === 'worker')
    throw new Error('contexts need a hub that serves the API, not --role worker');

  // With plenty of memory, V8 lets the heap grow to four times its live data. This caps it at one and a half,
  // and lower for a worker, where no caller waits for a collection.
  setFlagsFromString(`--heap-growing-percent=${settings.role === 'worker' ? 20 : 50}`);
  // Optimising Prisma's WebAssembly takes 50 MiB and gains nothing. The embedded database's is worth it.
  if (settings.databaseUrl) setFlagsFromString('--no-wasm-tier-up --no-wasm-dynamic-tiering');

  const log = new Log(settings.logLevel);
  const { logger } = log;
  // Until the hub is up there is nothing to drain, but the exit handlers must still run.
  let onSignal = (signal: string): void => {
    logger.warn({ signal }, 'shutting down');
    process.exit(0);
  };
  for (const signal of ['SIGTERM', 'SIGINT', 'SIGHUP']) process.on(signal, () => onSignal(signal));
  const hub = await (await import('#hub/hub.js')).startHub(settings, log);
  const signalled = new Promise<string>((resolve) => (onSignal = resolve));

  const { url, adminToken } = hub;
  const adminTokenFile = hub.adminTokenFile && resolve(hub.adminTokenFile);
  const feeds: { stop(): Promise<unknown> }[] = [];
  try {
    try {
      if (settings.role !== 'worker') recordLocalHub({ url, tokenFile: adminTokenFile });
    } catch (error) {
      logger.debug({ error: (error as Error).message }, 'client commands will need --hub to find this hub');
    }
    const self = { hub: url, token: adminToken, fetch: fetchForOwnHub(settings) };
    if (demo) {
      const { startDemo } = await import('./demo/feed.js');
      feeds.push(
        await startDemo(new FleetgaugeClient(self), (cluster, error) =>
          logger.warn({ cluster, error: (error as Error).message }, 'sample snapshot refused'),
        ),
      );
    }
    if (choice) {
      const { startContextAgents } = await import('./contexts/agents.js');
      feeds.push(await startContextAgents(choice, { hub: self, kubeconfig, logger }));
    }
    const interactive = process.stdin.isTTY && process.stderr.isTTY;
    // A deployed hub's output stays pure JSON lines.
    if (settings.role !== 'worker' && (interactive || !settings.databaseUrl)) {
      console.error(startMessage({ url, adminToken, adminTokenFile, tlsCertFile, demo }, interactive));
    }
    logger.warn({ signal: await signalled }, 'shutting down');
  } finally {
    await Promise.all(feeds.map((feed) => feed.stop()));
    await hub.stop();
  }
}

/** Made-up clusters must never reach a real database. */
function demoSettings(flags: HubFlags): HubSettings {
  const dataDir = mkdtempSync(join(tmpdir(), 'fleetgauge-demo-'));
  process.once('exit', () => rmSync(dataDir, { recursive: true, force: true }));
  return hubSettings({ ...flags, dataDir }, { FLEETGAUGE_ADMIN_TOKEN: process.env.FLEETGAUGE_ADMIN_TOKEN });
}

/** The certificate names the hub's public host, not loopback. So this trusts that one certificate, whatever the host. */
function fetchForOwnHub({ tls }: HubSettings): typeof fetch | undefined {
  if (!tls) return undefined;
  let pinned: { ca: Buffer; send: Promise<typeof fetch> } | undefined;
  return async (url, init) => {
    const ca = tls.cert;
    if (pinned?.ca !== ca) {
      const trust = { ca, allowPartialTrustChain: true, checkServerIdentity: () => undefined };
      pinned = { ca, send: fetchTrusting(trust) };
    }
    return (await pinned.send)(url, init);
  };
}

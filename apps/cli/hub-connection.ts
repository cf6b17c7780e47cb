import { readFile } from 'node:fs/promises';
import { type Command, Option } from 'commander';
import { FleetgaugeClient } from '#client/client.js';
import type { ClientOptions } from '#client/transport.js';
import { proxyFor } from '#kube/proxy-variables.js';
import { fetchTrusting } from './hub-fetch.js';
import { localHubs } from './local-hubs.js';

export interface ConnectionFlags {
  hub?: string;
  tokenFile?: string;
  caFile?: string;
}

export function addConnectionFlags(command: Command): Command {
  return command
    .addOption(
      new Option('--hub <url>', "the hub's address; by default, the hub on this machine").env(
        'FLEETGAUGE_HUB',
      ),
    )
    .option('--token-file <file>', 'read the token from this file instead of FLEETGAUGE_TOKEN')
    .addOption(
      new Option('--ca-file <file>', "trust this CA for the hub's certificate").env('FLEETGAUGE_CA_FILE'),
    );
}

export async function connect(flags: ConnectionFlags): Promise<FleetgaugeClient> {
  return new FleetgaugeClient(await clientOptions(flags));
}

/** Flags come first, then the environment, then the hub that runs on this machine. */
export async function clientOptions(flags: ConnectionFlags): Promise<ClientOptions> {
  const hub = flags.hub || onlyLocalHub();
  if (!/^https?:\/\//.test(hub) || !URL.canParse(hub))
    throw new Error(`--hub must be an http(s) URL, not ${hub}`);
  const fetch = await fetchFor(hub, flags.caFile);
  const given = flags.tokenFile ? tokenIn(flags.tokenFile) : process.env.FLEETGAUGE_TOKEN?.trim();
  if (given) return { hub, token: given, fetch };

  // The admin token goes to the address that its own hub recorded, and nowhere else.
  const { href } = new URL(hub.replace('//localhost:', '//127.0.0.1:'));
  const local = localHubs().find(({ url }) => new URL(url).href === href);
  const token = local?.tokenFile ? tokenIn(local.tokenFile) : process.env.FLEETGAUGE_ADMIN_TOKEN?.trim();
  if (!local || !token) throw new Error('no token given: set FLEETGAUGE_TOKEN or pass --token-file');
  return { hub: local.url, token, fetch };
}

function onlyLocalHub(): string {
  const [first, ...others] = localHubs().map(({ url }) => url);
  if (!first) {
    throw new Error(
      'no hub given, and none runs here: pass --hub, set FLEETGAUGE_HUB or start "fleetgauge hub"',
    );
  }
  if (others.length > 0) {
    throw new Error(`several hubs run here (${[first, ...others].join(', ')}): choose one with --hub`);
  }
  return first;
}

/** Node would pass over anything else in silence, and then trust nothing. */
async function certificatesIn(file: string): Promise<Buffer> {
  const pem = await readFile(file);
  if (!pem.includes('-----BEGIN CERTIFICATE-----')) throw new Error(`${file} holds no PEM certificate`);
  return pem;
}

function tokenIn(file: string): () => Promise<string> {
  return async () => (await readFile(file, 'utf8')).trim();
}

/** Undefined where Node's own `fetch` will do. */
async function fetchFor(hub: string, caFile: string | undefined): Promise<typeof fetch | undefined> {
  const proxy = proxyFor(hub);
  // Without allowPartialTrustChain, OpenSSL trusts only a CA that signed itself.
  const trust = caFile ? { ca: await certificatesIn(caFile), allowPartialTrustChain: true } : {};
  return caFile || proxy ? fetchTrusting(trust, proxy) : undefined;
}

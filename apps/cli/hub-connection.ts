import { readFile } from 'node:fs/promises';
import { type Command, Option } from 'commander';
import type { ClientOptions } from '#client/transport.js';

export interface ConnectionFlags {
  hub?: string;
  tokenFile?: string;
  caFile?: string;
}

export function addConnectionFlags(command: Command): Command {
  return command
    .addOption(new Option('--hub <url>', "the hub's address").env('FLEETGAUGE_HUB'))
    .option('--token-file <file>', 'read the token from this file instead of FLEETGAUGE_TOKEN')
    .addOption(
      new Option('--ca-file <file>', "trust this CA for the hub's certificate").env('FLEETGAUGE_CA_FILE'),
    );
}

export async function clientOptions({ hub, tokenFile, caFile }: ConnectionFlags): Promise<ClientOptions> {
  if (!hub) throw new Error('no hub given: pass --hub or set FLEETGAUGE_HUB');
  if (!/^https?:\/\//.test(hub) || !URL.canParse(hub))
    throw new Error(`--hub must be an http(s) URL, not ${hub}`);
  const token = tokenFile
    ? async (): Promise<string> => (await readFile(tokenFile, 'utf8')).trim()
    : process.env.FLEETGAUGE_TOKEN?.trim();
  if (!token) throw new Error('no token given: set FLEETGAUGE_TOKEN or pass --token-file');
  return { hub, token, fetch: caFile ? await fetchTrusting(await readFile(caFile)) : undefined };
}

async function fetchTrusting(ca: Buffer): Promise<typeof fetch> {
  const undici = await import('undici');
  const dispatcher = new undici.Agent({ connect: { ca } });
  return (url, init) => undici.fetch(url as URL, { ...(init as object), dispatcher }) as Promise<Response>;
}

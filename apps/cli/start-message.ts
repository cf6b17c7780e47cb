import { resolve } from 'node:path';
import { shellWord } from './output/shell.js';

export interface StartedHub {
  url: string;
  adminToken: string;
  adminTokenFile?: string;
  tlsCertFile?: string;
  demo?: boolean;
}

/** Where to look. The token itself shows only on a terminal, since any other output may end up in a log. */
export function startMessage(
  { url, adminToken, adminTokenFile, tlsCertFile, demo }: StartedHub,
  interactive: boolean,
): string {
  const token = adminTokenFile ? `$(cat ${shellWord(adminTokenFile)})` : '$FLEETGAUGE_ADMIN_TOKEN';
  const trust = (flag: string): string => (tlsCertFile ? ` ${flag} ${shellWord(resolve(tlsCertFile))}` : '');
  return [
    '',
    demo
      ? 'fleetgauge is running with a made-up sample fleet, which is thrown away at exit.'
      : 'fleetgauge is running.',
    '',
    `  Dashboard  ${url}/${interactive ? `#token=${encodeURIComponent(adminToken)}` : ''}`,
    `  API docs   ${url}/docs`,
    `  Token      ${adminTokenFile ?? 'from FLEETGAUGE_ADMIN_TOKEN'}`,
    '',
    `  curl${trust('--cacert')} -H "Authorization: Bearer ${token}" ${shellWord(`${url}/v1/clusters`)}`,
    `  ${ownCommand()} get clusters${trust('--ca-file')}`,
    '',
  ].join('\n');
}

/** After `npm start` or `npx`, the binary is not on the user's PATH. */
function ownCommand(): string {
  const script = process.argv[1]!;
  return process.env.npm_command || script.endsWith('.js') ? shellWord(script) : 'fleetgauge';
}

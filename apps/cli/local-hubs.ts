// A running hub leaves a record, by which the same user's client commands find it.
import { mkdirSync, readdirSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';

export interface LocalHub {
  url: string;
  /** Absent when the token came from the environment: that one is never written to disk. */
  tokenFile?: string;
}

function folder(): string {
  return join(process.env.XDG_STATE_HOME || join(homedir(), '.local/state'), 'fleetgauge/hubs');
}

/** Records this process as a hub, until it exits. */
export function recordLocalHub(hub: LocalHub): void {
  mkdirSync(folder(), { recursive: true, mode: 0o700 });
  const file = join(folder(), `${process.pid}.json`);
  writeFileSync(`${file}.new`, JSON.stringify(hub), { mode: 0o600 });
  renameSync(`${file}.new`, file);
  process.once('exit', () => rmSync(file, { force: true }));
}

/** Drops the records of hubs that were killed: another program may have the port now, and must not get the token. */
export function localHubs(): LocalHub[] {
  const hubs = new Map<string, LocalHub>();
  for (const name of attempt(() => readdirSync(folder())) ?? []) {
    if (!/^\d+\.json$/.test(name)) continue;
    const file = join(folder(), name);
    if (attempt(() => process.kill(parseInt(name), 0))) {
      const hub = attempt(() => JSON.parse(readFileSync(file, 'utf8')) as LocalHub);
      if (hub) hubs.set(hub.url, hub);
    } else {
      attempt(() => rmSync(file));
    }
  }
  return [...hubs.values()];
}

/** Hubs come and go while the records are read, and a home folder may not exist at all. */
function attempt<T>(step: () => T): T | undefined {
  try {
    return step();
  } catch {
    return undefined;
  }
}

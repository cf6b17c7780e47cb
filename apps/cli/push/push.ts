import { statSync } from 'node:fs';
import { gzipSync } from 'node:zlib';
import type { FleetgaugeClient } from '#client/client.js';
import { HubError } from '#client/errors.js';
import type { Snapshot } from '#contracts/snapshot.js';
import { OBJECT_SECTIONS, type SectionName } from '#domain/snapshot/sections.js';
import { NotFound } from '../exit-codes.js';
import { STANDARD_INPUT } from '../manifests/content.js';
import { shellWord } from '../output/shell.js';
import { printable, warn } from '../output/terminal.js';
import type { Inventory } from './inventory.js';
import { ReadProgress } from './progress.js';
import { readDumps } from './read-dumps.js';
import { snapshotOf } from './snapshot.js';

export interface PushOptions {
  cluster: string;
  filename: string[];
  kubernetesVersion?: string;
  allowEmpty?: SectionName[];
  allowPartial?: boolean;
}

/** Without a client, the files are only checked. */
export async function push(client: FleetgaugeClient | undefined, options: PushOptions): Promise<void> {
  const { cluster, kubernetesVersion, allowEmpty = [], allowPartial } = options;
  const files = [...new Set(options.filename)];
  const progress = new ReadProgress(totalSize(files));
  const inventory = await readDumps(files, {
    allowPartial,
    onBytes: (bytes) => progress.advance(bytes),
    warn(message) {
      progress.finish();
      warn(message);
    },
  }).finally(() => progress.finish());
  for (const section of allowEmpty) inventory.markListed(section);
  const { snapshot, warnings } = snapshotOf(inventory, allowPartial);
  warnings.forEach(warn);

  try {
    await client?.pushSnapshot(cluster, gzipSync(JSON.stringify({ ...snapshot, kubernetesVersion })));
  } catch (cause) {
    if (!(cause instanceof HubError && cause.status === 404)) throw cause;
    throw new NotFound(
      `cluster ${cluster} is not registered: an admin registers it with "fleetgauge join ${shellWord(cluster)}"`,
      { cause },
    );
  }
  console.log(
    `cluster/${cluster} ${client ? 'pushed' : 'not pushed (dry run)'}: ${contentsOf(inventory, snapshot)}`,
  );
}

/** Unknown if any input is a pipe or a folder. */
function totalSize(files: string[]): number | undefined {
  const sizes = files.map((file) => {
    const stats = file === STANDARD_INPUT ? undefined : statSync(file, { throwIfNoEntry: false });
    return stats?.isFile() ? stats.size : undefined;
  });
  return sizes.every(Boolean) ? sizes.reduce((sum, size) => sum! + size!) : undefined;
}

function contentsOf(
  { counts, passedOver, filesPassedOver, coverage }: Inventory,
  snapshot: Snapshot,
): string {
  const counted = (count: number, plural: string): string =>
    `${count} ${count === 1 ? plural.replace(/ies$/, 'y').replace(/(?<=ss)es$|(?<!u)s$/, '') : plural}`;
  const sections = OBJECT_SECTIONS.filter((name) => counts.has(name)).map((name) => {
    if ('error' in snapshot[name]!) return `${name} as failed`;
    const namespaces = name === 'pods' && coverage.count;
    return (
      counted(counts.get(name)!, name) + (namespaces ? ` from ${counted(namespaces, 'namespaces')}` : '')
    );
  });
  const others = Array.from(passedOver, ([kind, count]) => `${count} ${kind}`);
  if (filesPassedOver > 0) others.unshift(counted(filesPassedOver, 'files'));
  return sections.join(', ') + (others.length > 0 ? printable(` (passed over: ${others.join(', ')})`) : '');
}

import { statSync } from 'node:fs';
import { gzipSync } from 'node:zlib';
import type { FleetgaugeClient } from '#client/client.js';
import { HubError } from '#client/errors.js';
import type { SectionName } from '#domain/snapshot/sections.js';
import { NotFound } from '../exit-codes.js';
import { STANDARD_INPUT } from '../manifests/file-fragments.js';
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
}

/** Without a client, the files are only checked. */
export async function push(client: FleetgaugeClient | undefined, options: PushOptions): Promise<void> {
  const { cluster, kubernetesVersion, allowEmpty = [] } = options;
  const files = [...new Set(options.filename)];
  const progress = new ReadProgress(totalSize(files));
  const inventory = await readDumps(files, (bytes) => progress.advance(bytes)).finally(() =>
    progress.finish(),
  );
  for (const section of allowEmpty) inventory.markListed(section);
  const { snapshot, warnings } = snapshotOf(inventory);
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
  console.log(`cluster/${cluster} ${client ? 'pushed' : 'not pushed (dry run)'}: ${contentsOf(inventory)}`);
}

/** Unknown if any input is a pipe. */
function totalSize(files: string[]): number | undefined {
  const sizes = files.map((file) =>
    file === STANDARD_INPUT ? 0 : statSync(file, { throwIfNoEntry: false })?.size,
  );
  return sizes.every(Boolean) ? sizes.reduce((sum, size) => sum! + size!) : undefined;
}

function contentsOf({ counts, passedOver }: Inventory): string {
  const sections = Array.from(
    counts,
    ([name, count]) => `${count} ${count === 1 ? name.slice(0, -1) : name}`,
  );
  const others = Array.from(passedOver, ([kind, count]) => `${count} ${kind}`);
  return sections.join(', ') + (others.length > 0 ? printable(` (passed over: ${others.join(', ')})`) : '');
}

import { isRecord } from '../manifests/fragment.js';
import { fileLabel, type Manifest, streamManifests } from '../manifests/read.js';
import { Inventory, isStored, sectionOf } from './inventory.js';

/** Reads every file to its end, and throws if any shows a sign of holding only part of a list. */
export async function readDumps(files: string[], onBytes?: (count: number) => void): Promise<Inventory> {
  const inventory = new Inventory();
  for (const file of files) await readDump(file, inventory, onBytes);
  return inventory;
}

async function readDump(
  file: string,
  inventory: Inventory,
  onBytes?: (count: number) => void,
): Promise<void> {
  let position = 0;
  let isFromApiServer = false;
  const manifests = streamManifests(file, {
    onBytes,
    onList({ apiVersion, kind, metadata }, count) {
      if (isRecord(metadata) && metadata.continue) {
        throw new Error('holds only one page of a list (metadata.continue is set): save the whole list');
      }
      // Only a list that names its kind can say "none". kubectl prints a bare, empty List on Forbidden too.
      const section = typeof kind === 'string' && sectionOf(apiVersion, kind.replace(/List$/, ''));
      if (section && count !== undefined) inventory.markListed(section);
    },
    onUnterminated() {
      // People leave out the last line break; programs do not.
      if (isFromApiServer) {
        throw new Error(
          'stops in the middle of a line, as if cut short: if it is whole, end it with a line break',
        );
      }
    },
  });
  for await (const manifest of manifests) {
    isFromApiServer ||= isStored(manifest);
    try {
      refuseNonObjects(manifest);
      inventory.add(manifest, ++position);
    } catch (cause) {
      throw new Error(`${fileLabel(file)}: ${(cause as Error).message}`, { cause });
    }
  }
}

function refuseNonObjects({ kind, status, message }: Manifest): void {
  if (kind === 'Status' && status === 'Failure') {
    throw new Error(`holds an error from the API server instead of a list: ${String(message)}`);
  }
}

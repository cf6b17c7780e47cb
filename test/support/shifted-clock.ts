import { renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { scratchFolder } from './service.js';

/** Several times the interval at which shifted-date.js reads the file. */
const SETTLE_MS = 100;

/** A wall clock that a test can set wrong, for the processes that are started with its `variables`. */
export function shiftedClock() {
  const folder = scratchFolder('clock');
  const file = join(folder.path, 'shift');
  writeFileSync(file, '0');
  return {
    variables: {
      NODE_OPTIONS: `--import=${new URL('shifted-date.js', import.meta.url).href}`,
      CLOCK_SHIFT_FILE: file,
    },
    /** Sets it this far ahead of the true time. 0 corrects it. */
    async shift(milliseconds: number) {
      writeFileSync(`${file}.new`, String(milliseconds));
      renameSync(`${file}.new`, file);
      await sleep(SETTLE_MS);
    },
    /** Call it once the processes have ended. */
    close: folder.remove,
  };
}

import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll } from 'vitest';
import { scratchFolder } from './service.js';

/** Gives a function that saves content, objects as JSON, and returns its path. The files go after the suite. */
export function scratchFiles() {
  const folder = scratchFolder('files');
  afterAll(folder.remove);
  let count = 0;
  return (content: string | object, name = `file-${++count}`) => {
    const path = join(folder.path, name);
    writeFileSync(
      path,
      typeof content === 'string' || content instanceof Uint8Array ? content : JSON.stringify(content),
    );
    return path;
  };
}

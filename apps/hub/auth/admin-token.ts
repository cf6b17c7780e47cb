import { existsSync } from 'node:fs';
import { readFile, rename, writeFile } from 'node:fs/promises';
import { newSecret } from './secret.js';

/** The embedded hub's admin token, made on first start. */
export async function keptAdminToken(file: string): Promise<string> {
  if (!existsSync(file)) {
    await writeFile(`${file}.new`, `${newSecret()}\n`, { mode: 0o600 });
    await rename(`${file}.new`, file);
  }
  const token = (await readFile(file, 'utf8')).trim();
  if (token === '') throw new Error(`${file} is empty; remove it to have a new admin token made`);
  return token;
}

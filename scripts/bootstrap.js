// Makes a clone runnable: installs and builds, but only what is missing or out of date.
import { spawnSync } from 'node:child_process';
import { readdirSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

const BUILT = 'dist/.built';

const modified = (path) => statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0;

function npm(command) {
  const { status } = spawnSync(`npm ${command}`, { shell: true, stdio: ['ignore', 2, 2] });
  if (status !== 0) process.exit(status ?? 1);
}

if (modified('package-lock.json') > modified('node_modules/.package-lock.json')) {
  console.error('Installing dependencies...');
  npm('ci --include=dev --ignore-scripts --no-audit --no-fund --loglevel=error');
}

const sources = ['apps', 'libs', 'prisma'].flatMap((folder) =>
  readdirSync(folder, { recursive: true }).map((file) => join(folder, file)),
);
if ([...sources, 'package-lock.json'].some((file) => modified(file) > modified(BUILT))) {
  console.error('Building...');
  npm('run --silent build');
  writeFileSync(BUILT, '');
}

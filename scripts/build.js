import { execFileSync } from 'node:child_process';
import { chmodSync } from 'node:fs';

function run(script, args, env = {}) {
  execFileSync(process.execPath, [`node_modules/${script}`, ...args], {
    // Standard output stays clean for `npm pack --json` and the like.
    stdio: ['ignore', process.stderr, process.stderr],
    env: { ...process.env, ...env },
  });
}

// `generate` never runs the schema engine, but would download it unless pointed at some executable.
run('prisma/build/index.js', ['generate', '--no-hints'], {
  PRISMA_SCHEMA_ENGINE_BINARY: process.execPath,
  CHECKPOINT_DISABLE: '1',
});
run('typescript/bin/tsc', ['--project', 'tsconfig.build.json']);
// After tsc, since the #aliases point at its output.
run('vite/bin/vite.js', ['build', 'apps/dashboard', '--logLevel', 'warn']);
chmodSync('dist/apps/cli/main.js', 0o755);

import { spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { findProgram, type Program, PROGRAMS, TOOLS } from './programs.js';

/** Installs the programs that are not on PATH into .tools, if micromamba is at hand. */
export default function installPrograms() {
  const missing = (Object.keys(PROGRAMS) as Program[]).filter((name) => !findProgram(name));
  const packages = [...new Set(missing.flatMap((name) => PROGRAMS[name] ?? []))];
  if (packages.length === 0) return;

  const micromamba = findProgram('micromamba');
  if (!micromamba) {
    console.warn(`Not on PATH, and there is no micromamba to install them: ${missing.join(', ')}`);
    return;
  }
  console.warn(`Installing into .tools: ${packages.join(', ')}`);
  const verb = existsSync(join(TOOLS, 'conda-meta')) ? 'install' : 'create';
  const options = ['--yes', '--quiet', '--prefix', TOOLS, '--override-channels', '--channel', 'conda-forge'];
  const { status } = spawnSync(micromamba, [verb, ...options, ...packages], { stdio: 'inherit' });
  if (status !== 0) console.warn('micromamba failed; the suites that need these programs cannot run.');
}

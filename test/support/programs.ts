import { delimiter, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import which from 'which';

export const REPOSITORY = fileURLToPath(new URL('../..', import.meta.url));
export const TOOLS = join(REPOSITORY, '.tools');

/** The real programs that tests run, with the conda-forge package of each. */
export const PROGRAMS = {
  postgres: 'postgresql',
  initdb: 'postgresql',
  psql: 'postgresql',
  pg_dump: 'postgresql',
  pg_restore: 'postgresql',
  'redis-server': 'redis-server',
  etcd: 'etcd',
  'kube-apiserver': 'kubernetes-server=1.34',
  'kube-scheduler': 'kubernetes-server=1.34',
  'kube-controller-manager': 'kubernetes-server=1.34',
  kubectl: 'kubernetes-client=1.34',
  helm: 'kubernetes-helm',
  openssl: 'openssl',
  'docker-compose': 'docker-compose',
  // These come from the system's packages.
  pgbouncer: undefined,
  prlimit: undefined,
  chromium: undefined,
  promtool: undefined,
};

export type Program = keyof typeof PROGRAMS;

export function findProgram(name: Program | 'micromamba') {
  return which.sync(name, { nothrow: true, path: [join(TOOLS, 'bin'), process.env.PATH].join(delimiter) });
}

export function program(name: Program) {
  const path = findProgram(name);
  if (!path) throw new Error(`${name} is not on PATH or in .tools/bin`);
  return path;
}

/** For `describe.skipIf`: says which suite is skipped and why. Under CI=true a skip is a failure. */
export function lacks(suite: string, ...names: Program[]) {
  const missing = names.filter((name) => !findProgram(name));
  if (missing.length === 0) return false;
  const message = `${suite}: needs ${missing.join(', ')}`;
  if (process.env.CI === 'true') throw new Error(message);
  process.stderr.write(`SKIPPED ${message}\n`);
  return true;
}

import { existsSync, readFileSync } from 'node:fs';
import { isIPv6 } from 'node:net';
import { homedir } from 'node:os';
import { delimiter, dirname, join, resolve } from 'node:path';
// client-node's entry point loads a client for every API, at about 70 MiB. Its credential modules stand alone.
import {
  type Cluster,
  newClusters,
  newContexts,
  newUsers,
  type User,
} from '@kubernetes/client-node/dist/config_types.js';
import { boolCoreTag, FAILSAFE_SCHEMA, loadAll, mergeTag, nullCoreTag, YAMLException } from 'js-yaml';

const SERVICE_ACCOUNT = '/var/run/secrets/kubernetes.io/serviceaccount';
/** A kubeconfig has no numbers: a name or token that looks like one stays as it is written. */
const SCHEMA = FAILSAFE_SCHEMA.withTags(nullCoreTag, boolCoreTag, mergeTag);

export interface KubeconfigOptions {
  /** By default the files in KUBECONFIG, or ~/.kube/config, or in a pod its service account. */
  kubeconfig?: string;
  context?: string;
}

export interface KubeUser extends User {
  tokenFile?: string;
  impersonateGroups?: string[];
  exec?: { command?: string; apiVersion?: string; env?: { name: string; value: string }[] | null };
}

/** Where an API server is, and who to be there. */
export interface Access {
  /** Absent for a pod's service account. */
  context?: string;
  cluster: Cluster;
  user: KubeUser;
}

/** An entry as its file has it. Only those that are used are checked, so a broken one harms no other context. */
interface Entry {
  file: string;
  name: string;
  user?: { tokenFile?: string; 'as-groups'?: string[] } | null;
}

interface Kubeconfig {
  currentContext?: string;
  clusters: Entry[];
  contexts: Entry[];
  users: Entry[];
}

export function listContexts(kubeconfig?: string): string[] {
  const { contexts } = readAll(existing(candidateFiles(kubeconfig)));
  return [...new Set(contexts.map(({ name }) => name))];
}

export function loadAccess({ kubeconfig, context: asked }: KubeconfigOptions): Access {
  const candidates = candidateFiles(kubeconfig);
  const { KUBERNETES_SERVICE_HOST: host, KUBERNETES_SERVICE_PORT: port = '443' } = process.env;
  if (host && !kubeconfig && !asked && !candidates.some((file) => existsSync(file))) {
    return serviceAccountAccess(`https://${isIPv6(host) ? `[${host}]` : host}:${port}`);
  }

  const files = existing(candidates);
  const { clusters, contexts, users, currentContext } = readAll(files);
  const name = asked ?? currentContext;
  if (!name) throw new Error(`${files.join(', ')} sets no current-context: pass --context`);

  // As in kubectl, the first file to use a name wins.
  function use<Value>(kind: string, entries: Entry[], wanted: string, read: (entry: Entry) => Value): Value {
    const entry = entries.find((candidate) => candidate.name === String(wanted));
    if (!entry) {
      const known = entries.map((other) => other.name).join(', ') || 'none';
      throw new Error(`no ${kind} "${wanted}" in ${files.join(', ')} (it has: ${known})`);
    }
    try {
      return read(entry);
    } catch (cause) {
      const fault = (cause as Error).message.replace(/^\w+\[0\]\./, '');
      throw new Error(`cannot use the ${kind} "${wanted}" in ${entry.file}: ${fault}`, { cause });
    }
  }
  const context = use('context', contexts, name, (entry) => newContexts([entry])[0]!);
  const cluster = use('cluster', clusters, context.cluster, clusterOf);
  // kubectl also takes a bare host and port.
  const server = cluster.server.includes('://') ? cluster.server : `https://${cluster.server}`;
  if (!/^https?:/.test(server) || !URL.canParse(server)) {
    throw new Error(`the server of cluster "${cluster.name}" is not an http(s) URL`);
  }
  const user = context.user ? use('user', users, context.user, userOf) : { name: '' };
  return { context: name, cluster: { ...cluster, server }, user };
}

function serviceAccountAccess(server: string): Access {
  const tokenFile = join(SERVICE_ACCOUNT, 'token');
  if (!existsSync(tokenFile)) {
    throw new Error(`no kubeconfig found, and this pod has no service account token at ${tokenFile}`);
  }
  return {
    cluster: { name: 'in-cluster', server, caFile: join(SERVICE_ACCOUNT, 'ca.crt'), skipTLSVerify: false },
    user: { name: 'in-cluster', tokenFile },
  };
}

function candidateFiles(kubeconfig: string | undefined): string[] {
  if (kubeconfig) return [kubeconfig];
  const listed = process.env.KUBECONFIG?.split(delimiter).filter(Boolean);
  return listed?.length ? listed : [join(homedir(), '.kube', 'config')];
}

function existing(candidates: string[]): string[] {
  const files = candidates.filter((file) => existsSync(file));
  if (files.length > 0) return files;
  throw new Error(`no kubeconfig found at ${candidates.join(', ')}: pass --kubeconfig or set KUBECONFIG`);
}

function readAll(files: string[]): Kubeconfig {
  const all = files.map(readKubeconfig);
  return {
    currentContext: all.find(({ currentContext }) => currentContext)?.currentContext,
    clusters: all.flatMap(({ clusters }) => clusters),
    contexts: all.flatMap(({ contexts }) => contexts),
    users: all.flatMap(({ users }) => users),
  };
}

function readKubeconfig(file: string): Kubeconfig {
  let raw: Record<string, unknown>;
  try {
    // kubectl too reads only the first document.
    raw = (loadAll(readFileSync(file, 'utf8'), { schema: SCHEMA })[0] ?? {}) as typeof raw;
  } catch (cause) {
    // The parser's own message quotes the file, which holds secrets.
    const fault =
      cause instanceof YAMLException
        ? `not valid YAML at line ${(cause.mark?.line ?? 0) + 1}`
        : (cause as Error).message;
    // eslint-disable-next-line preserve-caught-error
    throw new Error(`cannot read the kubeconfig ${file}: ${fault}`);
  }
  const entries = (list: unknown): Entry[] =>
    (Array.isArray(list) ? (list as (Partial<Entry> | null)[]) : []).flatMap((entry) =>
      entry?.name ? { ...entry, name: String(entry.name), file } : [],
    );
  return {
    currentContext: (raw['current-context'] as string | boolean | null)?.toString(),
    contexts: entries(raw.contexts),
    clusters: entries(raw.clusters),
    users: entries(raw.users),
  };
}

function beside({ file }: Entry, path: string | undefined): string | undefined {
  return path && resolve(dirname(file), path);
}

function clusterOf(entry: Entry): Cluster {
  const cluster = newClusters([entry])[0]!;
  return { ...cluster, caFile: beside(entry, cluster.caFile) };
}

function userOf(entry: Entry): KubeUser {
  const user: KubeUser = newUsers([entry])[0]!;
  const { exec } = user;
  return {
    ...user,
    certFile: beside(entry, user.certFile),
    keyFile: beside(entry, user.keyFile),
    tokenFile: beside(entry, entry.user?.tokenFile),
    impersonateGroups: entry.user?.['as-groups'],
    exec: exec?.command?.includes('/') ? { ...exec, command: beside(entry, exec.command) } : exec,
  };
}

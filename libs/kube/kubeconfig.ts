import { existsSync, readFileSync } from 'node:fs';
import { isIPv6 } from 'node:net';
import { homedir } from 'node:os';
import { delimiter, dirname, join, resolve } from 'node:path';
// client-node's entry point loads a client for every API, at about 70 MiB. Its credential modules stand alone.
import {
  type Cluster,
  type Context,
  newClusters,
  newContexts,
  newUsers,
  type User,
} from '@kubernetes/client-node/dist/config_types.js';
import { parseAllDocuments, YAMLParseError } from 'yaml';

const SERVICE_ACCOUNT = '/var/run/secrets/kubernetes.io/serviceaccount';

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

interface Kubeconfig {
  currentContext?: string;
  clusters: Cluster[];
  contexts: Context[];
  users: KubeUser[];
}

interface KubeconfigFile {
  'current-context'?: string | number;
  clusters?: unknown;
  contexts?: unknown;
  users?: { user?: { tokenFile?: string; 'as-groups'?: string[] } }[];
}

export function listContexts(kubeconfig?: string): string[] {
  const { contexts } = readAll(existing(candidateFiles(kubeconfig)));
  return [...new Set(contexts.map(({ name }) => String(name)))];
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
  function find<Entry extends { name: string }>(kind: string, entries: Entry[], wanted: string): Entry {
    const entry = entries.find((candidate) => String(candidate.name) === String(wanted));
    if (entry) return entry;
    const known = entries.map((other) => other.name).join(', ') || 'none';
    throw new Error(`no ${kind} "${wanted}" in ${files.join(', ')} (it has: ${known})`);
  }
  const context = find('context', contexts, name);
  const cluster = find('cluster', clusters, context.cluster);
  // kubectl also takes a bare host and port.
  const server = cluster.server.includes('://') ? cluster.server : `https://${cluster.server}`;
  if (!/^https?:/.test(server) || !URL.canParse(server)) {
    throw new Error(`the server of cluster "${cluster.name}" is not an http(s) URL`);
  }
  const user = context.user ? find('user', users, context.user) : { name: '' };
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
  const beside = (path: string | undefined): string | undefined => path && resolve(dirname(file), path);
  try {
    // kubectl too reads only the first document.
    const [document] = parseAllDocuments(readFileSync(file, 'utf8'), { merge: true });
    if (document?.errors[0]) throw document.errors[0];
    const raw = (document?.toJS() ?? {}) as KubeconfigFile;
    return {
      currentContext: raw['current-context']?.toString(),
      contexts: newContexts(raw.contexts),
      clusters: newClusters(raw.clusters).map((cluster) => ({ ...cluster, caFile: beside(cluster.caFile) })),
      users: newUsers(raw.users).map(({ exec, ...user }: KubeUser, index) => ({
        ...user,
        certFile: beside(user.certFile),
        keyFile: beside(user.keyFile),
        tokenFile: beside(raw.users?.[index]?.user?.tokenFile),
        impersonateGroups: raw.users?.[index]?.user?.['as-groups'],
        exec: exec?.command?.includes('/') ? { ...exec, command: beside(exec.command) } : exec,
      })),
    };
  } catch (cause) {
    // The parser's own message quotes the file, which holds secrets.
    const fault =
      cause instanceof YAMLParseError
        ? `not valid YAML at line ${cause.linePos?.[0].line} (${cause.code})`
        : (cause as Error).message;
    // eslint-disable-next-line preserve-caught-error
    throw new Error(`cannot read the kubeconfig ${file}: ${fault}`);
  }
}

import { spawn, type SpawnOptions } from 'node:child_process';
import { readFile } from 'node:fs/promises';
import type { RequestOptions } from 'node:https';
import type { Authenticator } from '@kubernetes/client-node/dist/auth.js';
import { ExecAuth } from '@kubernetes/client-node/dist/exec_auth.js';
import { KubeError } from './kube-error.js';
import { type Access, type KubeconfigOptions, type KubeUser, loadAccess } from './kubeconfig.js';

const REREAD_AFTER_MS = 60_000;
const PLUGIN_DEADLINE_MS = 120_000;

export type SignedOptions = RequestOptions & { headers: Record<string, string | string[]> };

/** The TLS options and headers of one context, read again every minute so that rotation is picked up. */
export class Credentials {
  readonly access: Access;
  private current?: Promise<SignedOptions>;
  private expiresAt = 0;
  /** Holds the token that it fetched until that expires. */
  private authenticator?: Authenticator;

  constructor(
    private readonly source: KubeconfigOptions,
    private readonly closed: AbortSignal,
  ) {
    this.access = loadAccess(source);
  }

  get(): Promise<SignedOptions> {
    if (this.current && performance.now() < this.expiresAt) return this.current;
    this.expiresAt = Infinity;
    this.current = this.read().then(
      (options) => {
        this.expiresAt = performance.now() + REREAD_AFTER_MS;
        return options;
      },
      (error: unknown) => {
        this.expiresAt = 0;
        throw KubeError.from(error, 'NoCredentials');
      },
    );
    return this.current;
  }

  /** The server has refused the current ones. */
  discard(): void {
    if (this.expiresAt === Infinity) return;
    this.expiresAt = 0;
    this.authenticator = undefined;
  }

  private async read(): Promise<SignedOptions> {
    // The context is pinned: `kubectl config use-context` must not move a running agent to another cluster.
    const { cluster, user } = loadAccess({ ...this.source, context: this.access.context });
    if (cluster.server !== this.access.cluster.server) {
      throw new Error(`context "${this.access.context}" now names another server: restart to follow it`);
    }
    const options: SignedOptions = {
      ca: await pem(cluster.caData, cluster.caFile),
      // As kubectl does, trusts an intermediate CA without its root.
      allowPartialTrustChain: true,
      cert: await pem(user.certData, user.certFile),
      key: await pem(user.keyData, user.keyFile),
      rejectUnauthorized: !cluster.skipTLSVerify,
      servername: cluster.tlsServerName,
      auth: user.username ? `${user.username}:${user.password}` : undefined,
      headers: {
        ...(user.impersonateUser && { 'Impersonate-User': user.impersonateUser }),
        ...(user.impersonateGroups && { 'Impersonate-Group': user.impersonateGroups }),
      },
    };
    const token = user.tokenFile ? await readFile(user.tokenFile, 'utf8') : user.token;
    if (token) options.headers.Authorization = `Bearer ${String(token).trim()}`;
    else if (user.exec) await this.runPlugin(user, options);
    else if (user.authProvider) await this.askProvider(user, options);
    return options;
  }

  private async runPlugin({ exec, name }: KubeUser, options: SignedOptions): Promise<void> {
    // Left alone, client-node would wait for a hung plugin for ever.
    this.authenticator ??= Object.assign(new ExecAuth() as Authenticator, {
      execFn: (command: string, args: string[] | null, spawnOptions: SpawnOptions) =>
        spawn(command, args ?? [], {
          ...spawnOptions,
          // A plugin that reads its input must find it closed.
          stdio: ['ignore', 'pipe', 'pipe'],
          timeout: PLUGIN_DEADLINE_MS,
          signal: this.closed,
        }),
    });
    const info = { apiVersion: exec?.apiVersion, kind: 'ExecCredential', spec: { interactive: false } };
    const env = [...(exec?.env ?? []), { name: 'KUBERNETES_EXEC_INFO', value: JSON.stringify(info) }];
    await this.authenticator
      .applyAuthentication({ name, exec: { ...exec, env } }, options)
      .catch((error: Error) => {
        // A SyntaxError quotes the plugin's output, which may be a token.
        const fault = error instanceof SyntaxError ? 'its output is not JSON' : error.message.trim();
        throw new Error(`the credential plugin ${exec?.command} failed: ${fault || 'it gave no reason'}`);
      });
  }

  private async askProvider(user: KubeUser, options: SignedOptions): Promise<void> {
    const { OpenIDConnectAuth } = await import('@kubernetes/client-node/dist/oidc_auth.js');
    const oidc = new OpenIDConnectAuth();
    if (!oidc.isAuthProvider(user)) throw new Error('the only auth-provider is oidc: use an exec plugin');
    // A refresh replaces the tokens in the user it is given, and the file's refresh token may be single-use.
    this.authenticator ??= {
      isAuthProvider: () => true,
      applyAuthentication: (_reread, target: SignedOptions) => oidc.applyAuthentication(user, target),
    };
    await this.authenticator.applyAuthentication(user, options);
  }
}

async function pem(base64: string | undefined, file: string | undefined): Promise<string | undefined> {
  if (base64) return Buffer.from(base64, 'base64').toString();
  return file ? readFile(file, 'utf8') : undefined;
}

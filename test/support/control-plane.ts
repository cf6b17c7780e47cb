import { generateKeyPairSync, randomUUID } from 'node:crypto';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { dump, loadAll } from 'js-yaml';
import { Agent, request as send } from 'undici';
import { program, REPOSITORY } from './programs.js';
import { freePort, Service, until } from './service.js';

export interface ControlPlaneOptions {
  /** Also starts kube-scheduler. */
  scheduler?: boolean;
  /** Also starts kube-controller-manager, with these controllers alone. */
  controllers?: string[];
  schedulerArgs?: string[];
  /** Where etcd's folder is made. A RAM disk suits large clusters. */
  parentFolder?: string;
  apiServerArgs?: string[];
}

export interface Manifest {
  apiVersion: string;
  kind: string;
  metadata: { name?: string; namespace?: string };
}

async function startEtcd(folder: string) {
  const url = `http://127.0.0.1:${await freePort()}`;
  const peer = `http://127.0.0.1:${await freePort()}`;
  const args = [
    `--data-dir=${join(folder, 'etcd')}`,
    `--listen-client-urls=${url}`,
    `--advertise-client-urls=${url}`,
    `--listen-peer-urls=${peer}`,
    `--initial-advertise-peer-urls=${peer}`,
    `--initial-cluster=default=${peer}`,
    `--quota-backend-bytes=${8 * 2 ** 30}`,
    '--unsafe-no-fsync',
    '--log-level=error',
  ];
  const service = await new Service(
    program('etcd'),
    args,
    async () => (await fetch(`${url}/health`)).ok,
  ).start();
  return { url, service };
}

/** A real etcd and kube-apiserver on loopback, with RBAC, and without kubelets. */
export async function startControlPlane(options: ControlPlaneOptions = {}) {
  const folder = mkdtempSync(join(options.parentFolder ?? tmpdir(), 'fleetgauge-control-plane-'));
  const write = (name: string, text: string | Buffer) => {
    writeFileSync(join(folder, name), text);
    return join(folder, name);
  };
  const etcd = await startEtcd(folder);
  const port = await freePort();
  const url = `https://127.0.0.1:${port}`;
  const caFile = join(folder, 'apiserver.crt');
  const adminToken = randomUUID();
  const { privateKey } = generateKeyPairSync('rsa', { modulusLength: 2048 });
  const signingKey = write('service-accounts.key', privateKey.export({ type: 'pkcs1', format: 'pem' }));
  let dispatcher: Agent | undefined;

  /** As the admin. PATCH is a strategic merge patch by default. Anything but 2xx is thrown. */
  async function request<Answer = unknown>(
    method: 'GET' | 'POST' | 'PUT' | 'PATCH' | 'DELETE',
    path: string,
    body?: unknown,
    contentType = method === 'PATCH' ? 'application/strategic-merge-patch+json' : 'application/json',
  ) {
    dispatcher ??= new Agent({ connect: { ca: readFileSync(caFile) } });
    const response = await send(url + path, {
      dispatcher,
      method,
      headers: { authorization: `Bearer ${adminToken}`, 'content-type': contentType },
      body: JSON.stringify(body),
    });
    const text = await response.body.text();
    if (response.statusCode >= 300) throw new Error(`${method} ${path}: ${response.statusCode} ${text}`);
    return (response.headers['content-type'] === 'application/json' ? JSON.parse(text) : text) as Answer;
  }

  /** Creates or updates an object whose plural is its kind with an "s". */
  function apply<Applied extends Manifest>(manifest: Applied) {
    const { apiVersion, kind, metadata } = manifest;
    const group = apiVersion === 'v1' ? '/api/v1' : `/apis/${apiVersion}`;
    const scope = metadata.namespace ? `/namespaces/${metadata.namespace}` : '';
    const path = `${group}${scope}/${kind.toLowerCase()}s/${metadata.name}?fieldManager=test&force=true`;
    return request('PATCH', path, manifest, 'application/apply-patch+yaml');
  }

  /** Takes a path from the repository's root. */
  async function applyFile(file: string) {
    for (const document of loadAll(readFileSync(join(REPOSITORY, file), 'utf8'))) {
      await apply(document as Manifest);
    }
  }

  /** Writes a kubeconfig with one context, and gives its path. */
  function kubeconfigFor(user: object, { context = 'test', server = url } = {}) {
    const kubeconfig = {
      apiVersion: 'v1',
      kind: 'Config',
      clusters: [{ name: context, cluster: { server, 'certificate-authority': caFile } }],
      users: [{ name: context, user }],
      contexts: [{ name: context, context: { cluster: context, user: context } }],
      'current-context': context,
    };
    return write(`kubeconfig-${randomUUID()}`, dump(kubeconfig));
  }

  async function serviceAccountToken(
    namespace: string,
    name: string,
    spec: object = { expirationSeconds: 86_400 },
  ) {
    const path = `/api/v1/namespaces/${namespace}/serviceaccounts/${name}/token`;
    return (await request<{ status: { token: string } }>('POST', path, { spec })).status.token;
  }

  const apiServer = new Service(
    program('kube-apiserver'),
    [
      `--etcd-servers=${etcd.url}`,
      `--cert-dir=${folder}`,
      '--bind-address=127.0.0.1',
      '--advertise-address=127.0.0.1',
      '--endpoint-reconciler-type=none',
      `--secure-port=${port}`,
      `--token-auth-file=${write('tokens.csv', `${adminToken},admin,admin,system:masters\n`)}`,
      '--authorization-mode=RBAC',
      '--service-cluster-ip-range=10.0.0.0/24',
      `--service-account-key-file=${signingKey}`,
      `--service-account-signing-key-file=${signingKey}`,
      '--service-account-issuer=https://kubernetes.default.svc',
      '--disable-admission-plugins=ServiceAccount,TaintNodesByCondition',
      ...(options.apiServerArgs ?? []),
    ],
    // Until it serves, the certificate that `request` trusts may be half written.
    ({ output }) => output.includes('Serving securely') && request('GET', '/readyz'),
  );
  await apiServer.start();
  await until('the default namespace', () => request('GET', '/api/v1/namespaces/default'));

  const kubeconfig = kubeconfigFor({ token: adminToken });
  /** Not started unless asked for. It is ready once it has read the whole cluster. */
  const scheduler = new Service(
    program('kube-scheduler'),
    [
      `--config=${write(
        'scheduler.yaml',
        dump({
          apiVersion: 'kubescheduler.config.k8s.io/v1',
          kind: 'KubeSchedulerConfiguration',
          clientConnection: { kubeconfig, qps: 1000, burst: 1000 },
          leaderElection: { leaderElect: false },
        }),
      )}`,
      '--secure-port=0',
      '--vmodule=server=3',
      ...(options.schedulerArgs ?? []),
    ],
    ({ output }) => output.includes('Handlers synced'),
  );
  if (options.scheduler) await scheduler.start();
  const controllerManager =
    options.controllers &&
    (await new Service(
      program('kube-controller-manager'),
      [
        `--kubeconfig=${kubeconfig}`,
        `--controllers=${options.controllers.join()}`,
        '--leader-elect=false',
        '--secure-port=0',
        '--kube-api-qps=1000',
        '--kube-api-burst=1000',
      ],
      ({ output }) => output.includes('Started controller'),
    ).start());

  return {
    url,
    port,
    caFile,
    folder,
    adminToken,
    /** The admin's. */
    kubeconfig,
    etcd,
    /** `stop()` kills it, and `start()` brings it back on the same port with the same data. */
    apiServer,
    scheduler,
    request,
    apply,
    applyFile,
    kubeconfigFor,
    serviceAccountToken,
    serviceAccountKubeconfig: async (namespace: string, name: string) =>
      kubeconfigFor({ token: await serviceAccountToken(namespace, name) }),
    async close() {
      await Promise.all([
        controllerManager?.stop(),
        scheduler.stop(),
        apiServer.stop(),
        etcd.service.stop(),
        dispatcher?.destroy(),
      ]);
      rmSync(folder, { recursive: true, force: true, maxRetries: 3 });
    },
  };
}

export type ControlPlane = Awaited<ReturnType<typeof startControlPlane>>;

import { copyFileSync, cpSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { credentials } from '@grpc/grpc-js';
import { loadAll } from 'js-yaml';
import { Agent, request } from 'undici';
import type { Cluster } from '#contracts/cluster.js';
import type { IssuedToken } from '#contracts/token.js';
import { OBJECT_SECTIONS } from '#domain/snapshot/sections.js';
import { sectionList } from '../../apps/cli/section-list.js';
import { estimatorAt } from '../integrations/karmada.js';
import { fleetgauge, run } from '../support/cli.js';
import { type ControlPlane, startControlPlane } from '../support/control-plane.js';
import { startPostgres, startRedis } from '../support/databases.js';
import { ADMIN_TOKEN } from '../support/hub.js';
import { node } from '../builders/objects.js';
import { lacks, program, REPOSITORY } from '../support/programs.js';
import { scratchFolder, until } from '../support/service.js';
import { newCertificate, type PairFiles } from './certificates.js';
import { CLUSTER_PROFILE_CRD } from './cluster-profile-crd.js';
import { podProcess, type PodSpec } from './pod-process.js';

interface Rendered {
  kind: string;
  metadata: { labels: object };
  rules?: unknown[];
  spec: { replicas?: number; template: { spec: PodSpec } };
}

const IMAGE = 'image.repository=registry.example.com/fleetgauge';
const REQUIRED = { hub: [IMAGE], agent: [IMAGE, 'cluster=prod', 'hub.url=https://hub.example.com'] };
type Chart = keyof typeof REQUIRED;

function helm(command: string, chart: Chart, values: string[] = []) {
  const sets = [...REQUIRED[chart], ...values].flatMap((value) => ['--set', value]);
  const args = [...command.split(' '), `deploy/helm/fleetgauge-${chart}`, ...sets];
  return run(program('helm'), args, { cwd: REPOSITORY });
}
const ofKind = (yaml: string, kind: string) =>
  loadAll(yaml)
    .map((document) => document as Rendered | null)
    .filter((object): object is Rendered => object?.kind === kind);
const rendered = async (chart: Chart, kind: string, values?: string[]) =>
  ofKind((await helm('template', chart, values)).stdout, kind);
const agentEnvironment = async (values: string[]) =>
  (await rendered('agent', 'Deployment', values))[0]!.spec.template.spec.containers[0]!.env;
const OPTIONAL = OBJECT_SECTIONS.filter((name) => name !== 'nodes' && name !== 'pods');

describe.skipIf(lacks('Helm charts', 'helm'))('the charts', () => {
  test.each(['hub', 'agent'] as const)('%s passes helm lint, and is for this version', async (chart) => {
    expect(await helm('lint --strict', chart)).toMatchObject({ code: 0 });
    const { version } = JSON.parse(readFileSync(join(REPOSITORY, 'package.json'), 'utf8')) as {
      version: string;
    };
    expect((await helm('template', chart)).stdout).toContain(`registry.example.com/fleetgauge:${version}"`);
  });

  test.each([
    ['hub', 'image.repository=', 'image.repository'],
    ['hub', 'api.replicaCount=3', 'replicaCount'],
    ['hub', 'ingress.enabled=true', 'ingress.host'],
    ['hub', 'image.digest=latest', 'digest'],
    ['hub', 'karmada.enabled=true', 'karmada.secretName'],
    ['agent', 'cluster=', 'set cluster'],
    ['agent', 'cluster=Prod', 'cluster'],
    ['agent', 'hub.url=hub.example.com', 'url'],
  ] as const)('%s refuses %s', async (chart, value, named) => {
    expect(await helm('template', chart, [value])).toMatchObject({
      code: 1,
      stderr: expect.stringContaining(named),
    });
  });

  test("the agent's rules are those of deploy/agent-rbac.yaml, and the optional ones can be dropped", async () => {
    const { rules } = ofKind(
      readFileSync(join(REPOSITORY, 'deploy/agent-rbac.yaml'), 'utf8'),
      'ClusterRole',
    )[0]!;
    expect((await rendered('agent', 'ClusterRole'))[0]?.rules).toEqual(rules);
    const switches = [
      'quotas',
      ...OPTIONAL.filter((name) => name !== 'resourceQuotas' && name !== 'limitRanges'),
    ];
    const allOff = switches.map((name) => `rbac.${name}=false`);
    expect((await rendered('agent', 'ClusterRole', allOff))[0]?.rules).toEqual(rules!.slice(0, 3));
    const [{ value }] = (await agentEnvironment(allOff)) as unknown as [{ value: string }];
    expect(sectionList(OPTIONAL)(value)).toEqual(OPTIONAL);
  });

  test('the agent is told to skip just the kinds that are switched off', async () => {
    expect(await agentEnvironment([])).toEqual([]);
    expect(await agentEnvironment(['rbac.csiNodes=false', 'extraEnv[0].name=A'])).toEqual([
      { name: 'FLEETGAUGE_SKIP_SECTIONS', value: 'csinodes' },
      { name: 'A' },
    ]);
  });

  test('both can be switched on and off in an umbrella chart', async () => {
    const { path, remove } = scratchFolder('umbrella');
    onTestFinished(remove);
    cpSync(join(REPOSITORY, 'deploy/helm'), join(path, 'charts'), { recursive: true });
    const dependencies = ['hub', 'agent'].map((alias) => ({
      name: `fleetgauge-${alias}`,
      version: '*',
      alias,
      condition: `${alias}.enabled`,
    }));
    writeFileSync(
      join(path, 'Chart.yaml'),
      JSON.stringify({ apiVersion: 'v2', name: 'all', version: '1.0.0', dependencies }),
    );
    const values = `hub.enabled=true,hub.${IMAGE},agent.enabled=false`;
    const { stdout, stderr } = await run(program('helm'), ['template', path, '--set', values]);
    expect(ofKind(stdout, 'Deployment'), stderr).toHaveLength(2);
  });

  test.each(['hub', 'agent'] as const)(
    '%s takes a digest, common labels, and extra arguments and volumes',
    async (chart) => {
      const digest = `sha256:${'a'.repeat(64)}`;
      const { stdout } = await helm('template', chart, [
        `image.digest=${digest},commonLabels.team=all,commonLabels.tier=all,podLabels.tier=pod`,
        'extraArgs={--log-level=debug},extraVolumes[0].name=more,extraVolumeMounts[0].name=more',
        chart === 'hub' ? 'serviceMonitor.enabled=true' : 'podMonitor.enabled=true',
      ]);
      // The parser refuses a repeated key.
      for (const document of loadAll(stdout)) {
        expect((document as Rendered).metadata.labels).toMatchObject({ team: 'all', tier: 'all' });
      }
      const { spec } = ofKind(stdout, 'Deployment')[0]!;
      expect(spec).not.toHaveProperty('selector.matchLabels.team');
      const more = expect.arrayContaining([{ name: 'more' }]);
      expect(spec.template).toMatchObject({
        metadata: { labels: { team: 'all', tier: 'pod' } },
        spec: {
          volumes: more,
          containers: [
            {
              image: `registry.example.com/fleetgauge@${digest}`,
              args: expect.arrayContaining([
                '--log-level=debug',
                chart === 'hub' ? '--host=::' : '--probe-host=::',
              ]),
              volumeMounts: more,
            },
          ],
        },
      });
    },
  );

  test('api and worker scale apart, and by default get no Kubernetes credentials', async () => {
    const both = await rendered('hub', 'Deployment', ['api.replicas=null', 'worker.replicas=0']);
    expect(both.map(({ spec }) => spec.replicas)).toEqual([undefined, 0]);
    expect(both.map(({ spec }) => spec.template.spec.automountServiceAccountToken)).toEqual([false, false]);
  });

  test('the monitors scrape the named ports, and the hub with a token', async () => {
    expect(
      await rendered('hub', 'ServiceMonitor', ['serviceMonitor.enabled=true', 'tls.secretName=a']),
    ).toMatchObject([
      {
        spec: {
          endpoints: [{ port: 'http', scheme: 'https', authorization: { credentials: { key: 'token' } } }],
        },
      },
    ]);
    expect(await rendered('agent', 'PodMonitor', ['podMonitor.enabled=true'])).toMatchObject([
      { spec: { podMetricsEndpoints: [{ port: 'probes' }] } },
    ]);
  });
});

describe.skipIf(
  lacks('Helm releases', 'helm', 'openssl', 'etcd', 'kube-apiserver', 'postgres', 'initdb', 'redis-server'),
)('both charts, installed on an API server and run as processes', () => {
  const namespace = 'fleetgauge';
  const closers: (() => Promise<unknown>)[] = [];
  let plane: ControlPlane;
  let ca: PairFiles;
  let hubUrl: string;
  let estimatorPort: number;
  const pem = (file: string) => readFileSync(file, 'utf8');
  const secret = (name: string, stringData: Record<string, string>) =>
    plane.request('POST', `/api/v1/namespaces/${namespace}/secrets`, { metadata: { name }, stringData });
  async function cli<Answer>(args: string) {
    const env = { FLEETGAUGE_HUB: hubUrl, FLEETGAUGE_TOKEN: ADMIN_TOKEN, FLEETGAUGE_CA_FILE: ca.cert };
    return JSON.parse((await fleetgauge(`${args} -o json`, { env })).stdout) as Answer;
  }
  async function install(chart: Chart, values: string[]) {
    const command = `install --kubeconfig ${plane.kubeconfig} -n ${namespace} fleetgauge-${chart}`;
    const { code, stderr } = await helm(command, chart, values);
    if (code !== 0) throw new Error(stderr);
  }
  async function pod(deployment: string) {
    const made = await podProcess(plane, namespace, deployment);
    closers.push(() => made.service.stop());
    return made;
  }

  beforeAll(async () => {
    const servers = await Promise.all([startControlPlane(), startPostgres(), startRedis()]);
    closers.push(...servers.map((server) => () => server.close()));
    const [, postgres, redis] = servers;
    [plane] = servers;
    const labels = { 'pod-security.kubernetes.io/enforce': 'restricted' };
    await plane.request('POST', '/api/v1/namespaces', { metadata: { name: namespace, labels } });
    await plane.request('POST', '/api/v1/nodes', node('n1'));
    await plane.apply(CLUSTER_PROFILE_CRD);

    ca = newCertificate(plane.folder, 'ca');
    const { cert, key } = newCertificate(plane.folder, 'hub', ca, 'IP:127.0.0.1,DNS:hub.test');
    await secret('hub-tls', { 'tls.crt': pem(cert), 'tls.key': pem(key), 'ca.crt': pem(ca.cert) });
    await secret('fleetgauge-hub', {
      FLEETGAUGE_ADMIN_TOKEN: ADMIN_TOKEN,
      DATABASE_URL: postgres.url,
      REDIS_URL: redis.url,
    });
    await install('hub', [
      'tls.secretName=hub-tls,clusterProfiles.namespace=default',
      'ingress.enabled=true,ingress.host=hub.example.com,ingress.className=any,ingress.tlsSecretName=hub-tls',
      `karmada.enabled=true,karmada.secretName=hub-tls`,
      'oidc.issuer=https://127.0.0.1:1,oidc.clientId=hub,oidc.groups[0].group=all,oidc.groups[0].role=reader',
      'extraArgs={--cluster-profile-interval=200ms},podLabels.team=platform',
    ]);
    const [api, worker] = await Promise.all([pod('fleetgauge-hub-api'), pod('fleetgauge-hub-worker')]);
    await Promise.all([api.service.start(), worker.service.start()]);
    await until('the hub to be ready', async () => (await api.isReady()) && worker.isReady());
    estimatorPort = api.estimatorPort;
    hubUrl = `https://127.0.0.1:${api.port}`;

    await secret('fleetgauge-agent', { token: `${(await cli<IssuedToken>('join prod')).token}\n` });
    await install('agent', [`hub.url=${hubUrl}`, 'hub.ca.secretName=hub-tls']);
  });
  afterAll(async () => {
    for (const close of closers.reverse()) await close();
  });

  test('their pods meet the restricted Pod Security Standard, read-only and without service links', async () => {
    const { items } = await plane.request<{ items: Rendered[] }>('GET', '/apis/apps/v1/deployments');
    expect(items).toHaveLength(3);
    for (const { spec } of items) {
      const wanted = { metadata: { name: 'trial' }, spec: spec.template.spec };
      expect(
        await plane.request('POST', `/api/v1/namespaces/${namespace}/pods?dryRun=All`, wanted),
      ).toMatchObject({
        spec: {
          enableServiceLinks: false,
          containers: [{ securityContext: { readOnlyRootFilesystem: true } }],
        },
      });
    }
  });

  test('the api pods serve Karmada behind a Service of its own, and offer single sign-on', async () => {
    const service = `/api/v1/namespaces/${namespace}/services/fleetgauge-hub-estimator`;
    expect(await plane.request('GET', service)).toMatchObject({
      spec: { ports: [{ port: 10_352, targetPort: 'estimator' }] },
    });
    const client = newCertificate(plane.folder, 'karmada', ca);
    const estimator = estimatorAt(
      estimatorPort,
      credentials.createSsl(readFileSync(ca.cert), readFileSync(client.key), readFileSync(client.cert)),
    );
    expect(await estimator.replicas('prod', {}).finally(estimator.close)).toBe(-1);
    const dispatcher = new Agent({ connect: { ca: pem(ca.cert) } });
    expect(await (await request(`${hubUrl}/auth/methods`, { dispatcher })).body.json()).toEqual({
      singleSignOn: true,
    });
  });

  test('an agent with the wrong CA says so, and is not ready', async () => {
    const agent = await pod('fleetgauge-agent');
    copyFileSync(newCertificate(plane.folder, 'other').cert, join(agent.root, 'etc/fleetgauge/ca/ca.crt'));
    await agent.service.start();
    await expect.poll(() => agent.service.output).toContain('CA is not trusted');
    expect(await agent.isReady()).toBe(false);
    await agent.service.stop();
  });

  test('under their own service accounts, the agent reports over TLS and the hub exports', async () => {
    const agent = await pod('fleetgauge-agent');
    await agent.service.start();
    await expect.poll(agent.isReady).toBe(true);
    await expect
      .poll(() => cli<Cluster>('get cluster prod'))
      .toMatchObject({ clusterUid: expect.any(String), resources: { cpu: { available: '4000m' } } });
    expect(agent.service.output).not.toMatch(/forbidden/i);

    const profiles = () => plane.request('GET', '/apis/multicluster.x-k8s.io/v1alpha1/clusterprofiles');
    await expect
      .poll(profiles)
      .toMatchObject({ items: [{ status: { version: { kubernetes: expect.any(String) } } }] });
    await fleetgauge(`delete cluster prod --hub ${hubUrl} --ca-file ${ca.cert}`, {
      env: { FLEETGAUGE_TOKEN: ADMIN_TOKEN },
    });
    await expect.poll(profiles).toMatchObject({ items: [] });
  });
});

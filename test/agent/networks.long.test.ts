// The built agent and command line between a real API server and a real hub, with something in the way.
import { execFileSync } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { type AddressInfo, connect } from 'node:net';
import { once } from 'node:events';
import { join } from 'node:path';
import { createServer } from 'node:tls';
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from 'vitest';
import { node } from '../builders/objects.js';
import { fleetgauge } from '../support/cli.js';
import { type ControlPlane, startControlPlane } from '../support/control-plane.js';
import { ADMIN_TOKEN, startEmbeddedHub } from '../support/hub.js';
import { lacks, program } from '../support/programs.js';
import { scratchFiles } from '../support/scratch-files.js';
import { until } from '../support/service.js';
import { agentProcess } from './agent-process.js';
import { recordedAgent } from './in-process.js';
import { kubeconfigOf } from './loopback-server.js';
import { createPod, PODS } from './member-objects.js';
import { startHttpProxy, startIngress, startSocksProxy } from './proxies.js';

const save = scratchFiles();

describe.skipIf(lacks('the agent in real networks', 'etcd', 'kube-apiserver', 'openssl'))('the agent', () => {
  let plane: ControlPlane;
  let hub: Awaited<ReturnType<typeof startEmbeddedHub>>;
  let clusters = 0;

  beforeAll(async () => {
    [plane, hub] = await Promise.all([startControlPlane(), startEmbeddedHub()]);
    await plane.request('POST', '/api/v1/nodes', node('a'));
    await createPod(plane, 'one', 'a', { cpu: '1' });
  });
  afterAll(() => Promise.all([hub.close(), plane.close()]));

  const kubeconfigTo = (cluster: object) => save(kubeconfigOf(cluster, { token: plane.adminToken }));

  /** Gives a function that reads the cluster from the hub. */
  async function startAgent(hubArgs: string[], kubeconfig: string, variables = {}) {
    const name = `member-${++clusters}`;
    await hub.admin.putCluster(name);
    const { token } = await hub.admin.createToken({ role: 'agent', cluster: name });
    const args = [...hubArgs, '--cluster', name, '--kubeconfig', kubeconfig];
    const agent = await agentProcess(args, token, 'agent started', variables).start();
    onTestFinished(() => agent.stop().then(() => hub.admin.deleteCluster(name)));
    return () => hub.admin.getCluster(name);
  }

  const expectFigures = (served: Awaited<ReturnType<typeof startAgent>>) =>
    expect.poll(served).toMatchObject({ resources: { cpu: { requested: '1000m' } } });

  /** Ends TLS for a loopback port, with a certificate from an intermediate CA whose root is not given out. */
  async function behindIntermediateCa(port: number, caFile?: string) {
    const issue = (name: string, issuer?: string, ...extensions: string[]) => {
      const file = (stem: string, type: string) => join(plane.folder, `${port}-${stem}.${type}`);
      const request = `req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 1 -subj /CN=${name}`;
      const signing = issuer ? ['-CA', file(issuer, 'crt'), '-CAkey', file(issuer, 'key')] : [];
      const output = ['-out', file(name, 'crt'), '-keyout', file(name, 'key')];
      const added = extensions.flatMap((extension) => ['-addext', extension]);
      execFileSync(program('openssl'), [...request.split(' '), ...signing, ...output, ...added], {
        stdio: 'pipe',
      });
      return { cert: file(name, 'crt'), key: file(name, 'key') };
    };
    issue('root');
    const [intermediate, sibling] = [issue('intermediate', 'root'), issue('sibling', 'root')];
    const leaf = issue(
      'leaf',
      'intermediate',
      'subjectAltName=IP:127.0.0.1,DNS:hub.invalid',
      'basicConstraints=CA:FALSE',
    );
    const target = Number(new URL(await startIngress({ port, caFile }, () => false)).port);
    const server = createServer({ cert: readFileSync(leaf.cert), key: readFileSync(leaf.key) }, (client) => {
      const onward = connect(target, '127.0.0.1').on('error', () => client.destroy());
      client
        .on('error', () => onward.destroy())
        .pipe(onward)
        .pipe(client);
    });
    await once(server.listen(0, '127.0.0.1'), 'listening');
    onTestFinished(() => void server.close());
    return { port: (server.address() as AddressInfo).port, ca: intermediate.cert, otherCa: sibling.cert };
  }

  it('trusts an intermediate CA without its root, and no other from that root', async () => {
    const [toHub, toApi] = [
      await behindIntermediateCa(hub.port),
      await behindIntermediateCa(plane.port, plane.caFile),
    ];
    const address = ['--hub', `https://127.0.0.1:${toHub.port}`];
    const kubeconfig = kubeconfigTo({
      server: `https://127.0.0.1:${toApi.port}`,
      'certificate-authority': toApi.ca,
    });
    await expectFigures(await startAgent([...address, '--ca-file', toHub.ca], kubeconfig));
    const refused = await fleetgauge(['get', 'clusters', ...address, '--ca-file', toHub.otherCa], {
      env: { FLEETGAUGE_TOKEN: ADMIN_TOKEN },
    });
    expect(refused.stderr).toContain('certificate');
  });

  it.each([
    ['an HTTP proxy', 'http', startHttpProxy],
    ['an HTTP proxy', 'https', startHttpProxy],
    ['a SOCKS proxy', 'http', startSocksProxy],
    ['a SOCKS proxy', 'https', startSocksProxy],
  ])(
    'reaches names that only %s knows, with a hub on %s, as does the command line',
    async (_, scheme, startProxy) => {
      const tls = scheme === 'https' ? await behindIntermediateCa(hub.port) : undefined;
      const proxy = await startProxy({ 'hub.invalid': tls?.port ?? hub.port, 'api.invalid': plane.port });
      const variables = { HTTPS_PROXY: proxy, http_proxy: proxy, HTTP_PROXY: '', NO_PROXY: 'other.invalid' };
      const hubArgs = ['--hub', `${scheme}://hub.invalid`, ...(tls ? ['--ca-file', tls.ca] : [])];
      const kubeconfig = kubeconfigTo({
        server: 'https://api.invalid',
        'tls-server-name': 'kubernetes',
        'certificate-authority': plane.caFile,
      });
      await expectFigures(await startAgent(hubArgs, kubeconfig, variables));
      const listed = await fleetgauge(['get', 'clusters', ...hubArgs], {
        env: { ...variables, FLEETGAUGE_TOKEN: ADMIN_TOKEN },
      });
      expect(listed).toMatchObject({ code: 0, stdout: expect.stringContaining(`member-${clusters}`) });
    },
  );

  it('reports a throttled watch as a failure at once, and still waits as long as it is asked to', async () => {
    const refusals: string[] = [];
    let isThrottling = false;
    const server = await startIngress(plane, ({ url = '' }, response) => {
      if (!isThrottling) return false;
      refusals.push(url);
      response.writeHead(429, { 'retry-after': '32' }).end();
      return true;
    });
    const recorded = await recordedAgent(kubeconfigTo({ server }), { grace: 1000 });
    await until('a heartbeat', () => recorded.received.length >= 2);
    isThrottling = true;
    const failed = { error: { reason: 'TooManyRequests' } };
    await expect
      .poll(recorded.latest, { timeout: 15_000 })
      .toMatchObject({ nodes: failed, pods: failed, limitRanges: failed, apiEnablements: failed });
    expect(refusals.filter((url) => url.startsWith('/api/v1/nodes?watch'))).toHaveLength(1);
  });

  describe('behind an ingress that limits request bodies', () => {
    const LIMIT = 100_000;
    /** About 0.6 of the limit, however it is compressed. */
    const bulk = () =>
      Object.fromEntries(
        Array.from({ length: 2000 }, (_, index) => [`l${index}`, randomBytes(24).toString('hex')]),
      );
    const addBulkyPod = (name: string) =>
      createPod(plane, name, 'a', {}).then(() =>
        plane.request('PATCH', `${PODS}/${name}`, { metadata: { labels: bulk() } }),
      );

    async function startBehindIngress() {
      const refused: number[] = [];
      const url = await startIngress({ port: hub.port }, (request, response) => {
        const length = Number(request.headers['content-length']);
        if (!(length > LIMIT)) return false;
        refused.push(length);
        response.writeHead(413, { 'content-type': 'text/html' }).end('<h1>413</h1>');
        return true;
      });
      return { refused, served: await startAgent(['--hub', url], plane.kubeconfig) };
    }

    it('sends the sections one after the other if each gets through alone', async () => {
      await plane.request('PATCH', '/api/v1/nodes/a', { metadata: { labels: bulk() } });
      await addBulkyPod('bulky-1');
      const { served, refused } = await startBehindIngress();
      await expectFigures(served);
      expect(refused).toHaveLength(1);
    });

    it('tells the hub why a section does not get through, and stops sending it', async () => {
      await addBulkyPod('bulky-2');
      const { served, refused } = await startBehindIngress();
      await until('the section to be refused alone', () => refused.length >= 2);
      await expect.poll(async () => JSON.stringify(await served())).toMatch(/TooLarge.*ingress/);
      await plane.request('POST', '/api/v1/nodes', node('b'));
      await expect
        .poll(async () => (await served()).properties['kubernetes-fleet.io/node-count']?.value)
        .toBe('2');
      expect(refused).toHaveLength(2);
    });
  });
});

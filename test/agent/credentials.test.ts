import { readFileSync, writeFileSync } from 'node:fs';
import type { RequestListener } from 'node:http';
import { json } from 'node:stream/consumers';
import { describe, expect, it, onTestFinished } from 'vitest';
import { KubeApi } from '#kube/kube-api.js';
import { scratchFiles } from '../support/scratch-files.js';
import { kubeconfigOf, startLoopbackServer } from './loopback-server.js';

const save = scratchFiles();

async function connect(user: object, listener: RequestListener, prefix = '') {
  const { url, close } = await startLoopbackServer(listener);
  const kubeconfig = save(kubeconfigOf({ server: url + prefix }, user));
  const api = new KubeApi({ kubeconfig });
  onTestFinished(() => api.close().then(close));
  return { api, url, kubeconfig };
}

const accepting =
  (valid: { token: string }): RequestListener =>
  ({ headers }, response) =>
    response.writeHead(headers.authorization === `Bearer ${valid.token}` ? 200 : 401).end('{}');

const plugin = (script: string) => ({
  exec: { apiVersion: 'client.authentication.k8s.io/v1', command: process.execPath, args: ['-e', script] },
});

describe('requests to an API server', () => {
  it("carry JSON both ways, under the path in the server's address", async () => {
    const echo: RequestListener = (request, response) =>
      void json(request).then((body) => response.end(JSON.stringify([request.method, request.url, body])));
    const { api } = await connect({}, echo, '/k8s/clusters/c-1');
    const answer = await api.request('PUT', '/api/v1/x', { body: { a: 1 }, query: { dryRun: 'All' } });
    expect(answer).toEqual(['PUT', '/k8s/clusters/c-1/api/v1/x?dryRun=All', { a: 1 }]);
  });

  it('pick up a rotated token file as soon as the old token is refused', async () => {
    const valid = { token: 'first' };
    const tokenFile = save('first\r\n');
    const { api } = await connect({ tokenFile }, accepting(valid));
    await api.request('GET', '/version');
    writeFileSync(tokenFile, (valid.token = 'second'));
    await expect(api.request('GET', '/version')).resolves.toEqual({});
    valid.token = 'third';
    await expect(api.request('GET', '/version')).rejects.toMatchObject({
      reason: 'Unauthorized',
      status: 401,
    });
  });

  it('pick up a token rotated inside the kubeconfig, but never follow it to another server', async () => {
    const valid = { token: 'first' };
    const { api, url, kubeconfig } = await connect(valid, accepting(valid));
    await api.request('GET', '/version');
    valid.token = 'second';
    writeFileSync(kubeconfig, JSON.stringify(kubeconfigOf({ server: url }, valid)));
    await expect(api.request('GET', '/version')).resolves.toEqual({});
    valid.token = 'third';
    writeFileSync(kubeconfig, JSON.stringify(kubeconfigOf({ server: `${url}/other` }, valid)));
    await expect(api.request('GET', '/version')).rejects.toThrow('now names another server');
  });

  it('share one run of an exec plugin, and run it again when its token is refused', async () => {
    const runs = save('');
    const valid = { token: 'ExecCredential-1' };
    const { api } = await connect(
      plugin(`
        fs.appendFileSync(${JSON.stringify(runs)}, 'x');
        const token = JSON.parse(process.env.KUBERNETES_EXEC_INFO).kind + '-' + fs.statSync(${JSON.stringify(runs)}).size;
        console.log(JSON.stringify({ status: { token, expirationTimestamp: '2999-01-01T00:00:00Z' } }));`),
      accepting(valid),
    );
    await Promise.all([1, 2, 3].map(() => api.request('GET', '/version')));
    expect(readFileSync(runs, 'utf8')).toBe('x');
    valid.token = 'ExecCredential-2';
    await expect(api.request('GET', '/version')).resolves.toEqual({});
  });

  it('close the standard input of a plugin that reads it', async () => {
    const script = 'console.log(JSON.stringify({ status: { token: "read-" + fs.readFileSync(0).length } }))';
    const { api } = await connect(plugin(script), accepting({ token: 'read-0' }));
    await expect(api.request('GET', '/version')).resolves.toEqual({});
  });

  it.each([
    ['fails', 'console.error("please log in"); process.exit(1)', /failed: please log in$/],
    ['prints a bare token', 'console.log("secret")', /failed: its output is not JSON$/],
    ['hangs', 'setTimeout(() => {}, 60000)', /sent nothing for 5 s/],
  ])('end with a clear error when the plugin %s', async (_, script, message) => {
    const { api } = await connect(plugin(script), accepting({ token: 'none' }));
    await expect(api.request('GET', '/version', { silenceMs: 5000 })).rejects.toThrow(message);
  });

  it("use an oidc auth-provider's id-token", async () => {
    const part = (value: object) => Buffer.from(JSON.stringify(value)).toString('base64url');
    const token = `${part({})}.${part({ exp: 2 ** 32 })}.signature`;
    const user = { 'auth-provider': { name: 'oidc', config: { 'id-token': token } } };
    const { api } = await connect(user, accepting({ token }));
    await expect(api.request('GET', '/version')).resolves.toEqual({});
  });

  it('wait as long as a 429 asks', async () => {
    const arrivals: number[] = [];
    const { api } = await connect({}, (_, response) => {
      response
        .writeHead(arrivals.push(performance.now()) === 1 ? 429 : 200, { 'retry-after': '2' })
        .end('{}');
    });
    await api.request('GET', '/version');
    expect(arrivals[1]! - arrivals[0]!).toBeGreaterThan(1900);
  });
});

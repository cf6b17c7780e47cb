import { gzipSync } from 'node:zlib';
import { beforeAll, expect, it } from 'vitest';
import type { Cluster } from '#contracts/cluster.js';
import type { BlackBox } from '../../support/black-box.js';
import { node, pod } from '../../builders/objects.js';

const nodes = (...items: unknown[]) => ({ nodes: { items }, pods: { items: [] } });
const GZIP = { 'content-encoding': 'gzip' };

export function badInput(box: BlackBox) {
  let stored: Cluster;
  beforeAll(async () => {
    stored = await box.push(await box.register(), { nodes: { items: [node('a')] }, pods: { items: [] } });
  });

  it.each<[string, string | Buffer | object, number, string, Record<string, string>?]>([
    ['malformed JSON', '{"nodes":', 400, 'not valid JSON'],
    ['no body', '', 400, 'expected object'],
    ['a bare list', { kind: 'List', items: [] }, 400, 'items: a list goes in a section'],
    ['a section that is a list', { nodes: [] }, 400, 'nodes: '],
    ['pods given as nodes', nodes({ kind: 'Pod', metadata: { name: 'a' } }), 400, 'nodes.items[0].kind'],
    ['a node without a name', nodes({ metadata: {} }), 400, 'nodes.items[0].metadata.name'],
    ['duplicate node names', nodes(node('a'), node('a')), 400, 'nodes.items[1].metadata.name: duplicate'],
    [
      'a bad quantity',
      nodes(node('a', { memory: '1K' })),
      400,
      'nodes.items[0].status.capacity.memory: "1K"',
    ],
    ['a huge exponent', nodes(node('a', { cpu: '1e999999999' })), 400, 'exponent'],
    [
      'an inexact number',
      JSON.stringify(nodes(node('a', { memory: 'X' }))).replaceAll('"X"', '9007199254740993'),
      400,
      'write it as a string',
    ],
    [
      'a negative request',
      { pods: { items: [pod('a', { cpu: '-1' })] } },
      400,
      'pods.items[0].spec.containers[0].resources.requests.cpu',
    ],
    ['a million bad pods', { pods: { items: Array(1_000_000).fill(1) } }, 400, 'pods.items[0]'],
    ['too many nodes', { nodes: { items: Array(50_001).fill({}) } }, 400, 'at most 50000'],
    ['deep nesting', '['.repeat(100_000), 400, 'nesting'],
    ['a large body', ' '.repeat(9_000_000), 413, 'larger than 8388608'],
    ['a gzip bomb', gzipSync(Buffer.alloc(100_000_000, ' ')), 413, 'after gunzip', GZIP],
    ['cut-off gzip', gzipSync('{}').subarray(0, 12), 400, 'cannot read the body', GZIP],
    ['another encoding', '{}', 415, 'gzip', { 'content-encoding': 'br' }],
  ])('refuses %s and leaves the cluster untouched', async (_title, body, status, detail, headers) => {
    const answer = await box.send('POST', `/v1/clusters/${stored.name}/snapshots`, body, headers);
    expect(answer.json).toMatchObject({ status, detail: expect.stringContaining(detail) });
    expect(answer.headers.get('content-type')).toContain('application/problem+json');
    expect(await box.admin.getCluster(stored.name)).toEqual(stored);
  });

  it.each<[string, string, object | undefined, number, string]>([
    ['PUT', '/v1/clusters/Not_Valid', {}, 400, 'name: a cluster name'],
    ['PUT', '/v1/clusters/x', { labels: { 'a b': 'c' } }, 400, 'labels.a b: not a label key'],
    ['PUT', '/v1/clusters/x', { label: {} }, 400, 'label'],
    ['PUT', '/v1/clusters/x', { staleAfter: 'soon' }, 400, 'staleAfter'],
    ['PUT', '/v1/clusters/x', { properties: { 'kubernetes-fleet.io/node-count': '9' } }, 400, 'the hub sets'],
    ['POST', '/v1/clusters/absent/snapshots', {}, 404, 'absent'],
    ['POST', '/v1/tokens', { role: 'agent' }, 400, 'cluster'],
    ['POST', '/v1/tokens', { role: 'agent', cluster: 'absent' }, 404, 'absent'],
    [
      'POST',
      '/v1/fit',
      { workload: { spec: { containers: [{}], tolerations: [{ operator: { toString: 1 } }] } } },
      400,
      'operator',
    ],
    ['GET', '/v1/clusters?labelSelector=a%20b', undefined, 400, 'labelSelector'],
    ['GET', '/v1/clusters?limit=-1', undefined, 400, 'limit'],
    ['GET', '/v1/clusters?continue=x', undefined, 400, 'continue'],
    ['GET', '/v1/clusters/%zz', undefined, 400, '%zz'],
    ['GET', '/v1/nothing', undefined, 404, '/v1/nothing'],
  ])('refuses %s %s with %j', async (method, path, body, status, detail) => {
    expect((await box.send(method, path, body)).json).toMatchObject({
      status,
      detail: expect.stringContaining(detail),
    });
  });

  it('drops a __proto__ label without harm', async () => {
    const name = await box.register();
    const body =
      '{"nodes":{"items":[{"metadata":{"name":"__proto__","labels":{"__proto__":"x","a":"b"}}}]},"pods":{"items":[]}}';
    await box.push(name, JSON.parse(body) as object);
    expect((await box.admin.listNodes(name)).items).toMatchObject([
      { name: '__proto__', labels: { a: 'b' } },
    ]);
  });

  it("answers 429 past a cluster's rate, and still takes other clusters' snapshots", async () => {
    const [noisy, quiet] = [await box.register(), await box.register()];
    // A few at a time, so that it is the rate that refuses them and not the share of open uploads.
    const send = () => box.send('POST', `/v1/clusters/${noisy}/snapshots`, '[');
    let refusal;
    for (let round = 0; round < 200 && !refusal; round++) {
      refusal = (await Promise.all(Array.from({ length: 20 }, send))).find(({ status }) => status === 429);
    }
    expect([refusal?.json.detail, refusal?.headers.get('retry-after')]).toEqual([
      expect.stringContaining('a second'),
      '1',
    ]);
    expect(await box.admin.pushSnapshot(quiet, {})).toEqual({ accepted: true });
  });
}

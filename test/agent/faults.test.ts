// Faults that a real API server or hub will not produce on demand.
import type { ServerResponse } from 'node:http';
import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, it, onTestFinished } from 'vitest';
import type { SectionName } from '#domain/snapshot/sections.js';
import { node, pod } from '../builders/objects.js';
import { scratchFiles } from '../support/scratch-files.js';
import { until } from '../support/service.js';
import { recordedAgent } from './in-process.js';
import { kubeconfigOf, startLoopbackServer } from './loopback-server.js';

type Route = (response: ServerResponse, query: URLSearchParams) => unknown;

const save = scratchFiles();
const answer =
  (body: object, status = 200): Route =>
  (response) =>
    response.writeHead(status).end(JSON.stringify(body));
const page = (items: object[], next?: string) =>
  answer({ metadata: { resourceVersion: '5', continue: next }, items });
const event = (type: string, object: object) => `${JSON.stringify({ type, object })}\n`;
const podNamed = (name: string, resourceVersion = '1') => ({
  ...pod('a', { cpu: '1' }),
  metadata: { name, resourceVersion },
});
const quietWatch: Route = (response, query) => {
  response.flushHeaders();
  setTimeout(() => response.end(), 1000 * Number(query.get('timeoutSeconds')));
};

/** An API server that speaks only JSON and the discovery of before 1.27. Routes may be changed while it runs. */
async function start(overrides: Record<string, Route> = {}, timing = {}, skipped: SectionName[] = []) {
  const routes: Record<string, Route> = {
    '/readyz': answer({}),
    '/api': answer({ versions: ['v1'] }),
    '/apis': answer({ groups: [{ versions: [{ groupVersion: 'metrics.k8s.io/v1beta1' }] }] }),
    '/api/v1': answer({
      resources: [
        { name: 'pods', kind: 'Pod' },
        { name: 'pods/log', kind: 'Pod' },
      ],
    }),
    '/apis/metrics.k8s.io/v1beta1': answer({ resources: [{ name: 'nodes', kind: 'NodeMetrics' }] }),
    '/api/v1/nodes': page([node('a')]),
    '/api/v1/pods': page([podNamed('one')]),
    '/api/v1/resourcequotas': page([]),
    '/api/v1/limitranges': page([]),
    ...overrides,
  };
  const requests: { route: string; query: URLSearchParams }[] = [];
  const server = await startLoopbackServer((request, response) => {
    const { pathname, searchParams: query } = new URL(request.url!, 'http://localhost');
    const route = query.has('watch') ? `watch ${pathname}` : pathname;
    requests.push({ route, query });
    (routes[route] ?? (query.has('watch') ? quietWatch : answer({}, 404)))(response, query);
  });
  onTestFinished(server.close);
  const hub = await recordedAgent(save(kubeconfigOf({ server: server.url })), timing, skipped);
  return { hub, routes, asked: (route: string) => requests.filter((request) => request.route === route) };
}

describe('the agent and a faulty API server', () => {
  it.each<[string, Route, string]>([
    [
      'a second page has expired',
      (response, query) =>
        (query.has('continue') ? answer({ reason: 'Expired' }, 410) : page([podNamed('one')], 'more'))(
          response,
          query,
        ),
      'Expired',
    ],
    [
      'the connection is cut',
      (response) => response.write('{"items":[', () => response.destroy()),
      'Unreachable',
    ],
    [
      'the body is cut',
      (response) => response.end('{"metadata":{"resourceVersion":"5"},"items":['),
      'InvalidResponse',
    ],
    ['the answer is not a list', answer({}), 'InvalidResponse'],
    ['the pages never end', page([podNamed('one')], 'again'), 'InvalidResponse'],
    ['a proxy answers in HTML', (response) => response.writeHead(502).end('<h1>Bad</h1>'), 'BadGateway'],
  ])('reports an error, and no pods, when %s', async (_, route, reason) => {
    const { hub } = await start({ '/api/v1/pods': route });
    await until('two snapshots', () => hub.received.length >= 2);
    for (const { snapshot } of hub.received)
      expect(snapshot.pods).toEqual({ error: { reason, message: expect.any(String) } });
    expect(hub.received[0]!.snapshot.nodes?.items).toHaveLength(1);
  });

  it('sends nothing until the first lists are in', async () => {
    const slow: Route = (...request) => setTimeout(() => page([podNamed('one')])(...request), 1000);
    const { hub } = await start({ '/api/v1/pods': slow });
    await until('a snapshot', hub.latest);
    expect(hub.received[0]!.snapshot.pods?.items).toMatchObject([{ counts: [['a', 1]] }]);
  });

  it('does not hold back the main sections for an optional one that hangs', async () => {
    const { hub } = await start({ '/api/v1/resourcequotas': () => undefined }, { optionalWait: 200 });
    await expect.poll(() => hub.latest()?.resourceQuotas?.error?.reason).toBe('Listing');
    expect(hub.received[0]!.snapshot.pods?.items).toHaveLength(1);
  });

  it('asks seldom for an optional kind that is forbidden, and often for pods', async () => {
    const forbidden = answer({ reason: 'Forbidden', message: 'a long story' }, 403);
    const { hub, asked } = await start(
      { '/api/v1/namespaces': forbidden, '/api/v1/pods': forbidden },
      { firstRetry: 1, longestRetry: 40, longestRefusedRetry: 60_000 },
    );
    await until('many lists of pods', () => asked('/api/v1/pods').length >= 25 && hub.latest());
    expect(asked('/api/v1/namespaces').length).toBeLessThan(asked('/api/v1/pods').length / 2);
    expect(hub.latest()).toMatchObject({
      healthy: true,
      namespaces: { error: { reason: 'Forbidden', message: 'the agent lacks the permission' } },
      pods: { error: { reason: 'Forbidden', message: expect.stringContaining('a long story') } },
    });
  });

  it('never asks for a kind that it is to skip, and says that it does not', async () => {
    const { hub, asked } = await start({}, {}, ['limitRanges', 'hyperNodes']);
    await until('a snapshot', hub.latest);
    const disabled = { error: { reason: 'Disabled' } };
    expect(hub.latest()).toMatchObject({ limitRanges: disabled, hyperNodes: disabled });
    expect(asked('/api/v1/limitranges')).toEqual([]);
  });

  it('does not take a kind that is served in another version for one that has no objects', async () => {
    const { hub } = await start({
      '/apis': answer({ groups: [{ versions: [{ groupVersion: 'resource.k8s.io/v1beta1' }] }] }),
      '/apis/resource.k8s.io/v1beta1': answer({
        resources: [{ name: 'resourceslices', kind: 'ResourceSlice' }],
      }),
    });
    await expect.poll(() => hub.latest()?.resourceSlices?.error?.reason).toBe('UnsupportedVersion');
    expect(hub.latest()!.hyperNodes!.error).toBeUndefined();
  });

  it('resumes from a bookmark, and lists again without reporting a failure when that has expired', async () => {
    const { hub, routes, asked } = await start({
      'watch /api/v1/pods': (response, query) => {
        if (query.get('resourceVersion') === '5') {
          response.write(event('BOOKMARK', { metadata: { resourceVersion: '9' } }), () => response.destroy());
        } else {
          routes['/api/v1/pods'] = page([podNamed('one'), podNamed('two')]);
          routes['watch /api/v1/pods'] = quietWatch;
          response.end(event('ERROR', { code: 410, reason: 'Expired' }));
        }
      },
    });
    await expect
      .poll(() => hub.received.map(({ snapshot }) => snapshot.pods?.items?.[0]?.counts))
      .toContainEqual([['a', 2]]);
    expect(asked('/api/v1/pods').map(({ query }) => query.get('resourceVersion'))).toEqual(['0', null]);
    expect(asked('watch /api/v1/pods')[1]!.query.get('resourceVersion')).toBe('9');
    expect(hub.received.filter(({ snapshot }) => snapshot.pods?.error)).toEqual([]);
  });

  it.each<[string, Route, string]>([
    ['is closed at once', (response) => response.end(), 'WatchClosed'],
    ['is answered with 500', answer({ reason: 'InternalError' }, 500), 'InternalError'],
    ['is opened and then says nothing', (response) => response.flushHeaders(), 'Timeout'],
  ])('reports a failure, and does not hammer, while every watch %s', async (_, route, reason) => {
    const { hub, routes, asked } = await start({}, { grace: 1500, watchSlack: 1000 });
    await until('a snapshot', hub.latest);
    Object.assign(routes, { 'watch /api/v1/pods': route, '/api/v1/pods': () => undefined });
    await expect.poll(() => hub.latest()?.pods?.error?.reason).toBe(reason);
    expect(asked('watch /api/v1/pods').length).toBeLessThan(20);
  });

  it('keeps the kinds of a group that stops answering, and reports a discovery that fails as a whole', async () => {
    const { hub, routes, asked } = await start();
    await until('a snapshot', hub.latest);
    const { items, digest } = hub.received[0]!.snapshot.apiEnablements!;
    expect(items).toEqual([
      { groupVersion: 'v1', resources: [{ name: 'pods', kind: 'Pod' }] },
      { groupVersion: 'metrics.k8s.io/v1beta1', resources: [{ name: 'nodes', kind: 'NodeMetrics' }] },
    ]);
    routes['/apis/metrics.k8s.io/v1beta1'] = answer({}, 503);
    const rounds = asked('/apis').length;
    await until('more discoveries', () => asked('/apis').length > rounds + 2);
    expect(hub.latest()!.apiEnablements).toEqual({ digest });
    routes['/apis'] = answer({}, 500);
    await expect.poll(() => hub.latest()?.apiEnablements?.error).toBeDefined();
    expect(hub.latest()!.pods!.error).toBeUndefined();
  });

  it('reports an API server that is not ready as unhealthy, and one that will not say as neither', async () => {
    const { hub, routes } = await start({ '/readyz': answer({}, 500) });
    await expect.poll(() => hub.latest()?.healthy).toBe(false);
    routes['/readyz'] = answer({}, 403);
    await expect.poll(() => hub.latest()?.healthy).toBeUndefined();
  });
});

describe('the agent and a hub that refuses', () => {
  async function refuse(refusal: Awaited<ReturnType<typeof start>>['hub']['refusals'][number], timing = {}) {
    const { hub } = await start({}, timing);
    await until('a heartbeat', () => hub.received.length >= 2);
    const index = hub.received.length;
    hub.refusals.push(refusal);
    await until('the next snapshot', () => hub.received[index + 1]);
    return { hub, refused: hub.received[index]!, next: hub.received[index + 1]! };
  }

  it('sends whole just the sections that the hub asks for, with no backoff', async () => {
    const { next } = await refuse(
      { problem: { status: 409, resend: ['pods'] } },
      { firstRetry: 1e6, longestRetry: 1e6 },
    );
    expect(next.snapshot.pods?.items).toHaveLength(1);
    expect(Object.keys(next.snapshot.nodes!)).toEqual(['digest']);
  });

  it.each([429, 503])('obeys Retry-After on %i', async (status) => {
    const { refused, next } = await refuse({ problem: { status }, retryAfter: 1 });
    expect(next.at - refused.at).toBeGreaterThan(990);
    expect(next.snapshot.agent!.sequence).toBe(refused.snapshot.agent!.sequence + 1);
  });

  it('reports a section that the hub finds invalid as failed, and offers it again later', async () => {
    const errors = [{ field: 'hyperNodes.items[0].spec.tier', message: 'expected a whole number' }];
    const { hub, next } = await refuse({ problem: { status: 400, errors } }, { rejection: 500 });
    expect(next.snapshot.hyperNodes?.error).toMatchObject({
      reason: 'Rejected',
      message: expect.stringContaining('tier'),
    });
    expect(next.snapshot.pods?.error).toBeUndefined();
    await expect.poll(() => hub.latest()?.hyperNodes?.error).toBeUndefined();
  });

  it('sends a burst of changes in a few snapshots', async () => {
    const burst: Route = async (response) => {
      await until('a snapshot', hub.latest);
      for (let index = 0; index < 100; index++) {
        response.write(event('ADDED', podNamed(`pod-${index}`, String(10 + index))));
        await sleep(5);
      }
    };
    const { hub } = await start(
      { 'watch /api/v1/pods': burst },
      { pushGap: 800, heartbeat: 60_000, watch: 60_000 },
    );
    await expect.poll(() => hub.latest()?.pods?.changed?.[0]?.counts).toEqual([['a', 101]]);
    expect(hub.received.length).toBeLessThan(15);
  });
});

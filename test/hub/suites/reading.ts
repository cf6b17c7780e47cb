import { expect, it } from 'vitest';
import type { BlackBox } from '../../support/black-box.js';
import { node } from '../../builders/objects.js';

const names = ({ items }: { items: { name: string }[] }) => items.map(({ name }) => name);

export function reading(box: BlackBox) {
  it('selects and pages clusters, unmoved by a removal between pages', async () => {
    for (const name of ['page-d', 'page-a', 'page-c', 'page-b']) {
      await box.admin.putCluster(name, {
        labels: { suite: 'paging', env: name === 'page-c' ? 'dev' : 'prod' },
      });
    }
    const query = { labelSelector: 'suite=paging,env notin (dev)', limit: 2 };
    const first = await box.admin.listClusters(query);
    await box.admin.deleteCluster('page-a');
    const second = await box.admin.listClusters({ ...query, continue: first.continue });
    expect([names(first), names(second)]).toEqual([['page-a', 'page-b'], ['page-d']]);
    expect([second.continue, second.revision]).toEqual([undefined, first.revision]);
  });

  it('selects and pages nodes', async () => {
    const name = await box.register();
    const items = ['d', 'a', 'c', 'b'].map((each) =>
      node(each, {}, { labels: each === 'b' ? {} : { gpu: 'yes' } }),
    );
    await box.push(name, { nodes: { items }, pods: { items: [] } });
    const first = await box.admin.listNodes(name, { labelSelector: 'gpu', limit: 2 });
    const second = await box.admin.listNodes(name, {
      labelSelector: 'gpu',
      limit: 2,
      continue: first.continue,
    });
    expect([names(first), names(second)]).toEqual([['a', 'c'], ['d']]);
  });

  it.each(['', '/nodes'])('answers 304 on a cluster%s until something changes', async (suffix) => {
    const name = await box.register();
    const path = `/v1/clusters/${name}${suffix}`;
    const held = { 'if-none-match': (await box.send('GET', path)).headers.get('etag')! };
    expect((await box.send('GET', path, undefined, held)).status).toBe(304);
    await box.push(name, { nodes: { items: [] }, pods: { items: [] } });
    expect((await box.send('GET', path, undefined, held)).status).toBe(200);
  });

  it('updates only the fields given, and moves the revision only on a change', async () => {
    const first = await box.admin.putCluster('edited', { labels: { a: '1', b: '2' }, staleAfter: '90m' });
    expect((await box.admin.putCluster('edited', { labels: { b: '2', a: '1' } })).revision).toBe(
      first.revision,
    );
    const tainted = await box.admin.putCluster('edited', { labels: null, taints: [{ key: 'draining' }] });
    expect(tainted).toMatchObject({
      labels: first.labels,
      staleAfter: '1h30m',
      taints: [{ effect: 'NoSchedule' }],
    });
    expect(tainted.revision).not.toBe(first.revision);
    expect((await box.admin.putCluster('edited', { staleAfter: null })).staleAfter).toBeUndefined();
  });

  it('starts a name afresh after it has been removed', async () => {
    const name = await box.register();
    await box.push(name, { nodes: { items: [node('a')] }, pods: { items: [] } });
    await box.admin.deleteCluster(name);
    await expect(box.admin.getCluster(name)).rejects.toMatchObject({ status: 404 });
    const again = await box.admin.putCluster(name);
    expect([again.properties, again.lastHeartbeatTime]).toEqual([{}, undefined]);
  });

  it.each(['/livez', '/readyz', '/openapi.json', '/docs'])('serves %s without a token', async (path) => {
    expect((await fetch(box.hub.url + path)).status).toBe(200);
  });
}

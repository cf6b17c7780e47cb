import { expect, it } from 'vitest';
import { sizedCluster } from '../../builders/objects.js';
import type { BlackBox } from '../../support/black-box.js';

export function edits(box: BlackBox) {
  const put = (name: string, etag: string, body: object) =>
    box.send('PUT', `/v1/clusters/${name}`, body, { 'if-match': etag });
  const etagOf = async (name: string) => (await box.admin.getClusterWithEtag(name)).etag!;

  it('takes an ETag from before a heartbeat and new figures, but not from before an edit', async () => {
    const name = await box.register({
      labels: { b: '1', a: '1' },
      properties: { cost: '1' },
      staleAfter: '1h',
    });
    const first = await etagOf(name);
    await box.push(name, sizedCluster(1));
    expect(await etagOf(name)).not.toBe(first);

    const edited = await put(name, first, { labels: { a: '2' } });
    expect([edited.status, edited.json.labels]).toEqual([200, { a: '2' }]);
    expect((await put(name, first, { labels: { a: '3' } })).status).toBe(412);
    expect((await box.admin.getCluster(name)).labels).toEqual({ a: '2' });
    expect((await put(name, `"other", W/${edited.headers.get('etag')}`, { taints: [] })).status).toBe(200);
  });

  it.each([
    { taints: [{ key: 'a' }] },
    { properties: { cost: '2' } },
    { staleAfter: '2h' },
    { extendedResourceToleration: false },
  ])('counts %j as an edit', async (edit) => {
    const name = await box.register();
    const etag = await etagOf(name);
    expect([(await put(name, etag, edit)).status, (await put(name, etag, {})).status]).toEqual([200, 412]);
  });

  it('keeps a setting and the custom properties apart, also when both are written at once', async () => {
    const name = await box.register();
    const edits = [{ extendedResourceToleration: true }, { properties: { cost: '1' } }];
    await Promise.all(edits.map((edit) => box.admin.putCluster(name, edit)));
    const both = await box.admin.putCluster(name, { properties: { cost: '2' } });
    expect([both.extendedResourceToleration, Object.keys(both.properties)]).toEqual([true, ['cost']]);
    const unset = await box.admin.putCluster(name, { extendedResourceToleration: null });
    expect([unset.extendedResourceToleration, unset.properties]).toEqual([undefined, both.properties]);
  });

  it('never creates a cluster under If-Match, nor takes the ETag of an earlier one of the name', async () => {
    const name = await box.register();
    const etag = await etagOf(name);
    await box.admin.deleteCluster(name);
    expect([(await put(name, etag, {})).status, (await put(name, '*', {})).status]).toEqual([412, 412]);
    await box.admin.putCluster(name);
    expect([(await put(name, etag, {})).status, (await put(name, '*', {})).status]).toEqual([412, 200]);
  });

  it('lets exactly one of many edits with one ETag through', async () => {
    const name = await box.register();
    const etag = await etagOf(name);
    const answers = await Promise.all(
      Array.from({ length: 20 }, (_, index) => put(name, etag, { labels: { by: `editor-${index}` } })),
    );
    const taken = answers.filter(({ status }) => status !== 412);
    expect(taken.map(({ json }) => json.labels)).toEqual([(await box.admin.getCluster(name)).labels]);
  });

  it('loses none of many edits through the client', async () => {
    const name = await box.register();
    const keys = [...'abcdefghij'];
    await Promise.all(
      keys.map((key) => box.admin.editCluster(name, ({ labels }) => ({ labels: { ...labels, [key]: '' } }))),
    );
    expect(Object.keys((await box.admin.getCluster(name)).labels)).toEqual(keys);
  });
}

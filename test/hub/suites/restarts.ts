import { expect, it } from 'vitest';
import { AVAILABLE_CPU, type BlackBox, NODE_COUNT } from '../../support/black-box.js';
import { node } from '../../builders/objects.js';

export function restarts(box: BlackBox) {
  it('serves a snapshot that was acknowledged just before kill -9', async () => {
    const name = await box.register();
    await box.admin.pushSnapshot(name, { nodes: { items: [node('a'), node('b')] }, pods: { items: [] } });
    await Promise.all(box.hub.services.map((service) => service.stop('SIGKILL')));
    await Promise.all(box.hub.services.map((service) => service.start()));
    const cluster = await box.waitFor(name, ({ properties }) => properties[NODE_COUNT]);
    expect(cluster.properties[AVAILABLE_CPU]?.value).toBe('8000m');
  });

  it('exits with 0 on SIGTERM', async () => {
    const codes = await Promise.all(box.hub.services.map((service) => service.stop('SIGTERM')));
    expect(codes).toEqual(box.hub.services.map(() => 0));
  });
}

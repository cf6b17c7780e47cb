import { expect, it } from 'vitest';
import { node } from '../builders/objects.js';
import { describeHub } from '../support/black-box.js';
import { fleetgauge } from '../support/cli.js';
import { ADMIN_TOKEN, startEmbeddedHub } from '../support/hub.js';

/** ESC, BEL, the one-byte CSI, DEL and a line break. */
const NAME = 'n\x1b[2J\x07\x9b31m\x7f\nnode/forged';

describeHub("a member's odd text", startEmbeddedHub, (box) => {
  const run = async (line: string) =>
    (await fleetgauge(line, { env: { FLEETGAUGE_HUB: box.hub.url, FLEETGAUGE_TOKEN: ADMIN_TOKEN } })).stdout;

  it('steers no terminal in any output format, and stays exact in JSON', async () => {
    const cluster = await box.register();
    await box.push(cluster, { nodes: { items: [node(NAME)] }, pods: { items: [] } });
    const get = (format: string) => run(`get nodes --cluster ${cluster} -o ${format}`);
    for (const format of ['name', 'wide', 'json', 'yaml']) {
      const output = await get(format);
      expect(output, format).toContain('forged');
      expect(output, format).not.toMatch(/[^\P{Cc}\n]|^node\/forged/mu);
    }
    expect(JSON.parse(await get('json'))).toMatchObject({ items: [{ name: NAME }] });
  });

  it('gives resources that differ in a lone surrogate a metric series each', async () => {
    const items = [node('n', { 'example.com/\ud800': '1', 'example.com/\ud801': '2' })];
    await box.push(await box.register(), { nodes: { items }, pods: { items: [] } });
    const { text } = await box.send('GET', '/metrics');
    const series = text.match(/^fleetgauge_cluster_resource_capacity\{.*example\.com.*\}/gm);
    expect(new Set(series).size).toBe(2);
  });
});

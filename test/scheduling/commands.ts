import { expect, it } from 'vitest';
import type { BlackBox } from '../support/black-box.js';
import { fleetgauge } from '../support/cli.js';
import { ADMIN_TOKEN } from '../support/hub.js';
import { scratchFiles } from '../support/scratch-files.js';
import { clusterWith, snapshot, template } from './scene.js';

const PLACEMENT = `
apiVersion: v1
kind: Namespace
metadata: { name: web }
---
apiVersion: placement.kubernetes-fleet.io/v1
kind: ClusterResourcePlacement
metadata: { name: web }
spec:
  resourceSelectors: [{ group: "", version: v1, kind: Namespace, name: web }]
  strategy: { type: RollingUpdate }
  policy:
    placementType: PickN
    numberOfClusters: 2
    affinity:
      clusterAffinity:
        requiredDuringSchedulingIgnoredDuringExecution:
          clusterSelectorTerms:
            - labelSelector: { matchLabels: { generation: 7 } } # a number, as YAML reads it
`;

export function commands(box: BlackBox) {
  const save = scratchFiles();
  const run = (line: string) =>
    fleetgauge(line, { env: { FLEETGAUGE_HUB: box.hub.url, FLEETGAUGE_TOKEN: ADMIN_TOKEN } });
  const deployment = {
    kind: 'Deployment',
    metadata: { name: 'web' },
    spec: { replicas: 6, template: template() },
  };

  it('places a whole ClusterResourcePlacement and a Deployment, then lists and deletes the reservations', async () => {
    const labels = { generation: '7' };
    const [a, b] = [await clusterWith(box, [4], { labels }), await clusterWith(box, [8], { labels })];
    const other = await clusterWith(box, [64]);
    const files = `${save(`\uFEFF${PLACEMENT.replaceAll('\n', '\r\n')}`)} ${save(deployment)}`;

    const short = await run(`place -f ${files} --replicas 13 --reserve 1m`);
    expect(short).toMatchObject({ code: 1, stderr: expect.stringContaining('replicas short by 1') });
    const { stdout } = await run(`place -f ${files} --reserve 1m --weights ${a}=2,${b}=1`);
    expect(stdout).toMatch(new RegExp(`${a} +0 +4 +4 .* fleetgauge/reservation=.*\n${b} +0 +2 +8 `));
    expect(stdout).toMatch(new RegExp(`${other} +label generation is absent; needs In \\(7\\)`));

    const listed = (await run(`get reservations --cluster ${a} --no-headers`)).stdout;
    expect(listed).toMatch(new RegExp(`^\\S+ +${a} +Deployment/web +4/4 `));
    expect((await run(`delete reservation ${listed.split(' ')[0]}`)).code).toBe(0);
    expect((await box.admin.listReservations({ cluster: a })).items).toEqual([]);
  });

  it('says which replicas wait for a cluster that is down, and which move', async () => {
    const down = await box.register();
    await box.push(down, { ...snapshot([4]), healthy: false });
    const line = `place -f ${save(deployment)} --current ${down}=4`;
    expect((await run(line)).stderr).toMatch(
      new RegExp(`${down} keeps its replicas until .*: Ready is False`),
    );
    expect((await run(`${line} --toleration-seconds 0`)).stdout).toMatch(
      new RegExp(`MOVES FROM .*\n${down} +4 +Ready is False; not eligible for tolerationSeconds`),
    );
  });

  it.each([
    ['spec.policy.numberOfClusters: PickN needs this', PLACEMENT.replace('numberOfClusters: 2', '')],
    ['2 placements', `${PLACEMENT}---${PLACEMENT}`],
    ['a policy belongs under', `placementType: PickN\n---\n${JSON.stringify(deployment)}\n`],
    ['expected a ClusterResourcePlacement', 'kind: Secret\n'],
  ])('names the file and says "%s"', async (cause, content) => {
    const file = save(content);
    expect(await run(`place -f ${file}`)).toMatchObject({
      code: 1,
      stderr: expect.stringContaining(`${file}: ${cause}`),
    });
  });
}

import { beforeAll, describe, expect, it } from 'vitest';
import { dump } from 'js-yaml';
import { fitAnswerSchema } from '#contracts/fit.js';
import { countedGroupListSchema } from '#contracts/node-group.js';
import { describeHub } from '../support/black-box.js';
import { fleetgauge } from '../support/cli.js';
import { ADMIN_TOKEN, startEmbeddedHub } from '../support/hub.js';
import { node, pod } from '../builders/objects.js';
import { RECORDED_CASES, recordedCase } from '../support/recorded-cases.js';
import { scratchFiles } from '../support/scratch-files.js';
import { template } from '../builders/workloads.js';
import { manifests } from './manifests.js';

const FAILED = { error: { reason: 'Forbidden', message: 'not allowed' } };
const NONE = { items: [] };
const workload = template({ cpu: '1' });
const racks = (length: number) => ({
  items: Array.from({ length }, (_, index) =>
    node(`r${index % 2}-${index}`, {}, { labels: { rack: `r${index % 2}` } }),
  ),
});
const like = (pattern: string) => ({
  tier: 1,
  members: [{ type: 'Node', selector: { regexMatch: { pattern } } }],
});
const holding = (...names: string[]) => ({
  tier: 2,
  members: names.map((name) => ({ type: 'HyperNode', selector: { exactMatch: { name } } })),
});

describeHub(
  'a hub',
  () => startEmbeddedHub(['--stale-after', '10m', '--grades', '0:0,4:16Gi']),
  (box) => {
    const fitIn = async (cluster: string, request: object = {}) =>
      fitAnswerSchema.parse(await box.admin.fit({ workload, clusters: [cluster], ...request })).clusters[0];

    describe('fit', () => {
      it.each(RECORDED_CASES)("gives kube-scheduler's counts on %s", async (name) => {
        const { nodes, pods, scheduler } = recordedCase(name);
        const cluster = await box.register();
        await box.push(cluster, { nodes, pods });
        for (const { template, replicasBound } of scheduler.workloads) {
          expect((await fitIn(cluster, { workload: template }))?.replicas).toBe(replicasBound);
        }
      });

      it('goes from no count, to a count, to the same count marked stale', async () => {
        const cluster = await box.register({ labels: { story: 'ages' } });
        const ask = async () => (await box.admin.fit({ workload, labelSelector: 'story=ages' })).clusters;
        expect(await ask()).toEqual([
          { name: cluster, reasons: [expect.stringContaining('no figures yet')], notEvaluated: [] },
        ]);
        await box.push(cluster, { nodes: racks(2), pods: NONE });
        const [fresh] = await ask();
        expect(fresh).toMatchObject({ replicas: 8, stale: false });
        await box.push(cluster, { nodes: racks(4), pods: FAILED });
        expect(await ask()).toEqual([{ ...fresh, stale: true }]);
      });

      it("applies the namespace's quota, and keeps it when it can no longer be read", async () => {
        const cluster = await box.register();
        const status = { hard: { pods: '3' }, used: { pods: '1' } };
        const base = { nodes: racks(2), pods: NONE, limitRanges: NONE };
        await box.push(cluster, {
          ...base,
          resourceQuotas: { items: [{ metadata: { name: 'q', namespace: 'a' }, status }] },
        });
        expect(await fitIn(cluster, { namespace: 'a' })).toMatchObject({
          replicas: 2,
          stale: false,
          notEvaluated: [],
        });
        await box.push(cluster, { ...base, resourceQuotas: FAILED });
        expect(await fitIn(cluster, { namespace: 'a' })).toMatchObject({
          replicas: 2,
          stale: true,
          notEvaluated: [expect.stringContaining('Forbidden')],
        });
        expect(await fitIn(cluster)).toMatchObject({ replicas: 8, stale: false });
      });

      it.each([
        [{ clusters: ['nowhere'] }, 404, '"nowhere"'],
        [{ nodeGroup: 'nothing' }, 404, '"nothing"'],
        [{ workload: { kind: 'Service' } }, 400, 'workload: no pod template in Service'],
        [
          { workload: template({ cpu: '1K' }) },
          400,
          'workload.spec.containers[0].resources.requests.cpu: "1K"',
        ],
        [{ workload: undefined }, 400, 'workload: expected a pod template'],
      ])('refuses %j', async (request, status, detail) => {
        const answer = await box.send('POST', '/v1/fit', { workload, ...request });
        expect(answer.json).toMatchObject({ status, detail: expect.stringContaining(detail) });
      });
    });

    describe('manifests', () => manifests(box));

    describe('node groups', () => {
      beforeAll(async () => {
        await box.admin.putNodeGroup('spine', holding('rack-0', 'rack-1'));
        await box.admin.putNodeGroup('rack-0', like('^r0-'));
        await box.admin.putNodeGroup('rack-1', like('^r1-'));
      });
      const counted = async (cluster: string) => {
        const { items, ...rest } = countedGroupListSchema.parse(await box.admin.countNodeGroups(cluster));
        return { ...items.find(({ name }) => name === 'spine'), ...rest };
      };

      it('follows the nodes, and keeps counts and figures through failures', async () => {
        const cluster = await box.register();
        expect((await counted(cluster)).nodeCount).toBeUndefined();
        await box.push(cluster, { nodes: racks(16), pods: NONE });
        const resources = { cpu: { available: '64000m' } };
        expect(await counted(cluster)).toMatchObject({ nodeCount: 16, resources, stale: false });
        expect((await fitIn(cluster, { nodeGroup: 'rack-1' }))?.replicas).toBe(32);
        await box.push(cluster, { nodes: racks(10), pods: FAILED });
        expect(await counted(cluster)).toMatchObject({
          nodeCount: 10,
          resources,
          stale: true,
          nodeCounts: { stale: false },
        });
        await box.push(cluster, { nodes: FAILED, pods: NONE });
        expect(await counted(cluster)).toMatchObject({
          nodeCount: 10,
          resources,
          nodeCounts: { stale: true },
        });
      });

      it("bounds a fit by a cluster's own HyperNode, which other clusters lack", async () => {
        const [one, other] = [await box.register(), await box.register()];
        const hyperNodes = { items: [{ metadata: { name: 'own' }, spec: like('-[01]$') }] };
        await box.push(one, { nodes: racks(4), pods: NONE, hyperNodes });
        await box.push(other, { nodes: racks(4), pods: NONE, hyperNodes: NONE });
        expect((await fitIn(one, { nodeGroup: 'own' }))?.replicas).toBe(8);
        expect(await fitIn(other, { nodeGroup: 'own' })).toMatchObject({
          replicas: 0,
          reasons: ['the cluster has no node group own'],
        });
      });

      it("finds no node by the empty labelMatch of a cluster's own HyperNode", async () => {
        const cluster = await box.register();
        const spec = { tier: 1, members: [{ type: 'Node', selector: { labelMatch: {} } }] };
        const hyperNodes = { items: [{ metadata: { name: 'empty' }, spec }] };
        await box.push(cluster, { nodes: racks(2), pods: NONE, hyperNodes });
        expect((await fitIn(cluster, { nodeGroup: 'empty' }))?.replicas).toBe(0);
        expect((await box.admin.countNodeGroups(cluster)).warnings).toContain(
          'HyperNode empty has members that Volcano ignores, so they are not counted',
        );
      });

      it.each([
        [holding('spine'), 'cycle: rack-0 -> spine -> rack-0'],
        [like('r0-('), 'members[0].selector.regexMatch.pattern: "r0-(" is not an RE2 pattern'],
      ])('refuses %j and keeps the group as it was', async (spec, detail) => {
        const answer = await box.send('PUT', '/v1/node-groups/rack-0', spec);
        expect(answer.json).toMatchObject({ status: 400, detail: expect.stringContaining(detail) });
        expect(await box.admin.getNodeGroup('rack-0')).toEqual({ name: 'rack-0', ...like('^r0-') });
      });
    });

    it('grades nodes as --grades says, and keeps the grades through a failure', async () => {
      const cluster = await box.register();
      const { fragmentation } = await box.push(cluster, {
        nodes: racks(3),
        pods: { items: [pod('r0-0', { cpu: '1' })] },
      });
      expect(fragmentation).toMatchObject({
        largestAvailable: { cpu: '4000m' },
        grades: [{ nodeCount: 1 }, { nodeCount: 2 }],
      });
      const later = await box.push(cluster, { nodes: racks(1), pods: FAILED });
      expect(later.fragmentation).toEqual({ ...fragmentation, stale: true });
    });

    describe('from the command line', () => {
      const save = scratchFiles();
      const cli = (args: string) =>
        fleetgauge(args, { env: { FLEETGAUGE_HUB: box.hub.url, FLEETGAUGE_TOKEN: ADMIN_TOKEN } });
      const documents = (...objects: object[]) => save(objects.map((each) => dump(each)).join('---\n'));
      const hyperNode = (name: string, spec: object) => ({ kind: 'HyperNode', metadata: { name }, spec });
      const deployment = {
        kind: 'Deployment',
        metadata: { name: 'web', namespace: 'shop' },
        spec: { template: workload },
      };
      let cluster: string;
      beforeAll(async () => {
        cluster = await box.register();
        await box.push(cluster, { nodes: racks(4), pods: NONE });
      });

      it('fits the one workload among other documents, and warns of what it could not evaluate', async () => {
        const { stdout, stderr } = await cli(
          `fit --cluster ${cluster} -f ${documents({ kind: 'Service' }, deployment)}`,
        );
        expect(stdout).toMatch(new RegExp(`${cluster} +16 .* 4 nodes: insufficient cpu`));
        expect(stderr).toContain('not evaluated: ResourceQuotas');
      });

      it('names the file that has no workload', async () => {
        const file = documents({ kind: 'Service' });
        expect(await cli(`fit -f ${file}`)).toMatchObject({
          code: 1,
          stderr: expect.stringContaining(`${file}: no pod template`),
        });
      });

      it('applies, lists and deletes node groups', async () => {
        expect((await cli(`apply -f ${documents(hyperNode('even', like('^r0')))}`)).stdout).toBe(
          'node-group/even applied\n',
        );
        expect((await cli(`get node-groups --cluster ${cluster}`)).stdout).toMatch(/even +1 +2\/2 +0\/8 /);
        expect((await cli(`get node-groups --cluster ${cluster} --group-by rack`)).stdout).toMatch(
          /r1 +2\/2 /,
        );
        expect((await cli('delete node-group even')).code).toBe(0);
        await expect(box.admin.getNodeGroup('even')).rejects.toMatchObject({ status: 404 });
      });

      it('applies nothing from a file with a bad group', async () => {
        const file = documents(hyperNode('good', like('a')), hyperNode('bad', like('[')));
        expect(await cli(`apply -f ${file}`)).toMatchObject({
          code: 1,
          stderr: expect.stringContaining('HyperNode bad: spec.members[0]'),
        });
        await expect(box.admin.getNodeGroup('good')).rejects.toMatchObject({ status: 404 });
      });
    });
  },
);

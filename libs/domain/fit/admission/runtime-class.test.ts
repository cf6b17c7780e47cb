import { describe, expect, it } from 'vitest';
import { workloadSchema } from '#contracts/workload.js';
import { contentsOfDump, workloadIn } from '../../../../test/builders/dumps.js';
import { node } from '../../../../test/builders/objects.js';
import { template } from '../../../../test/builders/workloads.js';
import { fitWorkload } from '../copies.js';
import { admit } from './admit.js';
import { ClusterObjects } from './cluster-objects.js';

const NODES = [
  node('plain'),
  node(
    'sandboxed',
    { cpu: '6' },
    { labels: { pool: 'sandbox' }, taints: [{ key: 'sandbox', effect: 'NoSchedule' }] },
  ),
].map((each) => ({ kind: 'Node', ...each }));
const runtimeClass = (name: string, rest = {}) => ({
  apiVersion: 'node.k8s.io/v1',
  kind: 'RuntimeClass',
  metadata: { name },
  handler: 'vm',
  ...rest,
});
const VM = runtimeClass('vm', {
  overhead: { podFixed: { cpu: '1' } },
  scheduling: { nodeSelector: { pool: 'sandbox' }, tolerations: [{ key: 'sandbox', operator: 'Exists' }] },
});
const web = (spec = {}, metadata = {}) => ({
  kind: 'Pod',
  ...template({ cpu: '1' }, { runtimeClassName: 'vm', ...spec }, metadata),
});
const fitIn = async (objects: object[], manifests: unknown = web()) =>
  fitWorkload(await contentsOfDump([...NODES, ...objects]), workloadIn(manifests));

describe('a RuntimeClass', () => {
  it('adds its overhead, selector and tolerations, and the node affinity has the selector', async () => {
    const matchExpressions = [{ key: 'pool', operator: 'In', values: ['sandbox'] }];
    expect(await fitIn([VM])).toMatchObject({
      replicas: 3,
      notEvaluated: [],
      nodeAffinity: {
        requiredDuringSchedulingIgnoredDuringExecution: { nodeSelectorTerms: [{ matchExpressions }] },
      },
    });
  });

  it("takes a pod that repeats its overhead and selector, as a running pod's manifest does", async () => {
    expect(
      (await fitIn([VM], web({ overhead: { cpu: '1000m' }, nodeSelector: { pool: 'sandbox' } }))).replicas,
    ).toBe(3);
  });

  it.each([
    [{ runtimeClassName: 'absent' }, 'the cluster has no RuntimeClass absent'],
    [{ nodeSelector: { pool: 'other' } }, 'nodeSelector has pool="other", but RuntimeClass vm has "sandbox"'],
    [{ overhead: { cpu: '2' } }, 'overhead differs'],
    [{ overhead: { cpu: '1', memory: '1Mi' } }, 'overhead differs'],
    [{ overhead: { cpu: '1' }, runtimeClassName: 'bare' }, 'overhead differs'],
    [{ overhead: { cpu: '1' }, runtimeClassName: undefined }, 'overhead is set without a RuntimeClass'],
  ])('refuses %j', async (spec, reason) => {
    const { replicas, reasons } = await fitIn([VM, runtimeClass('bare')], web(spec));
    expect([replicas, reasons[0]]).toEqual([0, expect.stringContaining(reason)]);
  });

  it('gets a line where the cluster does not report any', async () => {
    expect(await fitIn([])).toMatchObject({
      replicas: 4,
      notEvaluated: [expect.stringContaining('RuntimeClass vm, since the cluster has not reported')],
    });
  });

  it('has its overhead charged to a quota', async () => {
    const status = { hard: { 'requests.cpu': '5' }, used: { 'requests.cpu': '0' } };
    const quota = { kind: 'ResourceQuota', metadata: { name: 'q', namespace: 'shop' }, status };
    expect((await fitIn([VM, quota], web({}, { namespace: 'shop' }))).replicas).toBe(2);
  });

  it("that is given beside the workload takes the place of the cluster's, or is warned of", async () => {
    for (const objects of [[], [runtimeClass('vm')]])
      expect(await fitIn(objects, [web(), VM])).toMatchObject({ replicas: 3, notEvaluated: [] });
    expect(workloadSchema.parse([web(), VM, runtimeClass('idle')]).warnings).toEqual([
      expect.stringContaining('RuntimeClass idle is not used'),
    ]);
    expect(() => workloadSchema.parse([web(), runtimeClass('vm', { overhead: { cpu: '1' } })])).toThrow(
      'RuntimeClass vm',
    );
  });

  it('is applied once for clusters that have equal ones, and leaves the pods their labels', async () => {
    const podSet = workloadIn(web()).podSets[0]!;
    const admitted = async () => admit(podSet, new ClusterObjects(await contentsOfDump([...NODES, VM])));
    const [first, second] = [await admitted(), await admitted()];
    expect(second.podSet).toBe(first.podSet);
    expect(second.resources).toBe(first.resources);
    expect(first.podSet.labels).toBe(podSet.labels);
  });
});

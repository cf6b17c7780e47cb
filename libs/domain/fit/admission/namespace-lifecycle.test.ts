import { describe, expect, it } from 'vitest';
import { contentsOfDump, workloadIn } from '../../../../test/builders/dumps.js';
import { node, pod } from '../../../../test/builders/objects.js';
import { template } from '../../../../test/builders/workloads.js';
import { CLASS_SECTIONS } from '../../snapshot/class-sections.js';
import { fitWorkload } from '../copies.js';

const namespace = (name: string, metadata = {}, rest = {}) => ({
  apiVersion: 'v1',
  kind: 'Namespace',
  metadata: { name, ...metadata },
  ...rest,
});
const inShop = (kind: string) => ({ kind, metadata: { name: 'a', namespace: 'shop' } });
const elsewhere = (kind: string) => ({ kind, metadata: { name: 'a', namespace: 'other' } });
const web = (metadata = {}) => ({
  kind: 'Pod',
  ...template({ cpu: '1' }, {}, { namespace: 'shop', ...metadata }),
});
const TERMINATING = namespace('shop', {}, { status: { phase: 'Terminating' } });

const contentsWith = (objects: object[]) =>
  contentsOfDump([
    { kind: 'Node', ...node('a') },
    elsewhere('ResourceQuota'),
    elsewhere('LimitRange'),
    ...objects,
  ]);
const fitIn = async (objects: object[], manifests: unknown = web(), request = {}) =>
  fitWorkload(await contentsWith(objects), workloadIn(manifests, request));

describe("a workload's namespace", () => {
  it.each([
    ['is missing', [namespace('other')], 'the cluster has no namespace shop'],
    ['is terminating', [TERMINATING], 'namespace shop is being deleted'],
  ])('takes no pod if it %s', async (_state, objects, reason) => {
    expect(await fitIn(objects)).toMatchObject({ replicas: 0, reasons: [reason], notEvaluated: [] });
  });

  it('is not looked for if the workload names none', async () => {
    expect(await fitIn([namespace('other')], web({ namespace: undefined }))).toMatchObject({
      replicas: 4,
      notEvaluated: [],
    });
  });

  it('will be made if it is given beside the workload, unless it is still being deleted', async () => {
    const release = [web(), namespace('shop'), namespace('test')];
    for (const objects of [[], [namespace('other')]])
      expect(await fitIn(objects, release)).toMatchObject({ replicas: 4, notEvaluated: [] });
    expect((await fitIn([namespace('other')], release, { namespace: 'test' })).replicas).toBe(4);
    expect((await fitIn([namespace('other')], release, { namespace: 'third' })).replicas).toBe(0);
    expect((await fitIn([TERMINATING], release)).replicas).toBe(0);
  });

  it('gets a line where namespaces are not reported', async () => {
    expect(await fitIn([])).toMatchObject({
      replicas: 4,
      notEvaluated: ['Namespaces: the cluster has not reported them'],
    });
  });

  it.each([
    ['a pod', [{ ...inShop('Pod'), ...pod(undefined) }], web()],
    ['a quota', [inShop('ResourceQuota')], web()],
    ['a LimitRange', [inShop('LimitRange')], web()],
    ['a claim', [inShop('ResourceClaimTemplate')], web()],
    ['its name', [], web({ namespace: 'default' })],
  ])(
    'is known to exist by %s, whether it is unreported or not in the list',
    async (_sign, objects, workload) => {
      for (const listed of [[], [namespace('other')]])
        expect(await fitIn([...objects, ...listed], workload)).toMatchObject({
          replicas: 4,
          notEvaluated: [],
        });
    },
  );

  it('from an old list makes an answer stale only if nothing else shows that it exists', async () => {
    const answerWith = async (objects: object[]) => {
      const contents = await contentsWith([namespace('shop'), ...objects]);
      contents.namespaces!.stale = true;
      contents.errors.namespaces = { reason: 'Forbidden', message: 'no' };
      return fitWorkload(contents, workloadIn(web()));
    };
    expect(await answerWith([])).toMatchObject({
      stale: true,
      notEvaluated: [expect.stringContaining('changes since')],
    });
    expect(await answerWith([inShop('LimitRange')])).toMatchObject({ stale: false, notEvaluated: [] });
  });
});

describe('the signs on a namespace', () => {
  it.each([
    [{ labels: { 'pod-security.kubernetes.io/enforce': 'restricted' } }, 'the level "restricted"'],
    [{ labels: { 'istio-injection': 'enabled' } }, 'istio-proxy'],
    [{ labels: { 'istio.io/rev': 'canary' } }, 'istio-proxy'],
    [{ labels: { 'kuma.io/sidecar-injection': 'enabled' } }, 'kuma-sidecar'],
    [{ annotations: { 'linkerd.io/inject': 'enabled' } }, 'linkerd-proxy'],
    [{ annotations: { 'scheduler.alpha.kubernetes.io/node-selector': 'pool=a' } }, 'pool=a'],
    [
      { annotations: { 'scheduler.alpha.kubernetes.io/defaultTolerations': '[{"key":"a"}]' } },
      'add tolerations',
    ],
  ])('%j get a line, in the cluster or beside the workload', async (metadata, words) => {
    const expected = { replicas: 4, notEvaluated: [expect.stringContaining(words)] };
    expect(await fitIn([namespace('shop', metadata)])).toMatchObject(expected);
    expect(await fitIn([namespace('shop')], [web(), namespace('shop', metadata)])).toMatchObject(expected);
    expect(await fitIn([namespace('shop', metadata)], [web(), namespace('shop')])).toMatchObject(expected);
  });

  it.each([
    [{ labels: { 'pod-security.kubernetes.io/enforce': 'privileged' } }, {}],
    [{ labels: { 'pod-security.kubernetes.io/warn': 'restricted' } }, {}],
    [{ labels: { 'istio-injection': 'disabled', 'istio.io/rev': 'canary' } }, {}],
    [{ labels: { 'istio-injection': 'enabled' } }, { labels: { 'sidecar.istio.io/inject': 'false' } }],
    [{ annotations: { 'openshift.io/node-selector': '' } }, {}],
  ])('%j get none for a pod with %j', async (metadata, podMetadata) => {
    expect((await fitIn([namespace('shop', metadata)], web(podMetadata))).notEvaluated).toEqual([]);
  });

  it('are all that leaves the cluster of its labels and annotations', () => {
    const marks = { owner: 'ann', 'linkerd.io/inject': 'enabled' };
    const sent = CLASS_SECTIONS.namespaces.trim(
      namespace('shop', { labels: { team: 'a' }, annotations: marks }, { status: { phase: 'Active' } }),
    );
    expect(sent).toEqual({ metadata: { name: 'shop', annotations: { 'linkerd.io/inject': 'enabled' } } });
  });
});

import { describe, expect, it } from 'vitest';
import { node, pod } from '../../../../test/builders/objects.js';
import { contentsOf, prepared, template } from '../../../../test/builders/workloads.js';
import { hasExtendedResourceToleration } from '../../cluster/cluster-settings.js';
import type { Taint } from '../../kubernetes/objects.js';
import { fit } from '../fit.js';

const GPU = 'nvidia.com/gpu';
const TAINT = { key: GPU, value: 'present', effect: 'NoSchedule' };
const LINE = [expect.stringContaining('ExtendedResourceToleration')];

describe('ExtendedResourceToleration', () => {
  it.each<[string, boolean | undefined, Taint[], object, number, unknown[]]>([
    ['on', true, [TAINT], {}, 4, []],
    ['on, and the taint evicts', true, [{ ...TAINT, effect: 'NoExecute' }], {}, 0, []],
    ['off', false, [TAINT], {}, 0, []],
    ['unknown', undefined, [TAINT], {}, 0, LINE],
    [
      'unknown, and the pod has the toleration',
      undefined,
      [TAINT],
      { tolerations: [{ key: GPU, operator: 'Exists' }] },
      4,
      [],
    ],
    ['unknown, and another taint bars the node', undefined, [TAINT, { ...TAINT, key: 'team' }], {}, 0, []],
    ['unknown, and the pod selects other nodes', undefined, [TAINT], { nodeSelector: { pool: 'b' } }, 0, []],
  ])('is %s', (_state, extendedResourceToleration, taints, spec, replicas, notEvaluated) => {
    const contents = contentsOf([node('g', { [GPU]: '4' }, { taints })], [], { extendedResourceToleration });
    expect(fit(contents, prepared(template({ [GPU]: '1' }, spec)))).toMatchObject({ replicas, notEvaluated });
    expect(fit(contents, prepared(template({ cpu: '1' })))).toMatchObject({ replicas: 0, notEvaluated: [] });
  });

  it.each([
    ['v1.33.4-eks-e386d34', undefined, true],
    ['v1.33.4-gke.1134000', undefined, true],
    ['v1.33.4-gke.1134000', false, false],
    ['v1.33.4+k3s1', undefined, undefined],
    [undefined, true, true],
  ])('in %s with the setting %s is %s', (version, extendedResourceToleration, isOn) => {
    expect(hasExtendedResourceToleration({ extendedResourceToleration }, version)).toBe(isOn);
  });
});

describe('a resource that no node lists', () => {
  const MEMORY = 'nvidia.com/gpumem';

  it.each([
    [
      'a running pod',
      [pod('a', { [MEMORY]: '3000' })],
      [expect.stringContaining(`${MEMORY}: running pods request it`)],
    ],
    ['only a pending pod', [pod(undefined, { [MEMORY]: '3000' })], []],
    ['no pod', [], []],
  ])('and %s requests', (_who, pods, notEvaluated) => {
    const answer = fit(contentsOf([node('a')], pods), prepared(template({ [MEMORY]: '3000' })));
    expect(answer).toMatchObject({ replicas: 0, notEvaluated });
  });
});

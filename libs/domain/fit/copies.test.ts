import { expect, it } from 'vitest';
import { node } from '../../../test/builders/objects.js';
import { contentsOf, observedList, prepared, template } from '../../../test/builders/workloads.js';
import { fitWorkload } from './copies.js';

const GPU = 'nvidia.com/gpu';

it('counts whole copies, and keeps a small pod off the only node that a large one fits', () => {
  const contents = contentsOf([node('large', { [GPU]: '8', cpu: '64' }), node('small', { [GPU]: '2' })]);
  const podSets = [prepared(template({ [GPU]: 1, cpu: 1 })), prepared(template({ [GPU]: 8 }))];
  const { copies, replicas, reasons } = fitWorkload(contents, { podSets });
  expect([copies, replicas, reasons]).toEqual([1, undefined, [`2 nodes: insufficient ${GPU}`]]);
});

it('lets the pod sets share the nodes and the quota', () => {
  const quota = {
    metadata: { name: 'q', namespace: 'a' },
    status: { hard: { cpu: '9' }, used: { cpu: '0' } },
  };
  const contents = contentsOf([node('a', { cpu: '20' })], [], { resourceQuotas: observedList([quota]) });
  const podSetsIn = (namespace: string) => ({
    podSets: [
      prepared(template({ cpu: 2 }, {}, { namespace })),
      prepared(template({ cpu: 1 }, {}, { namespace }), 2),
    ],
  });
  expect(['a', 'b'].map((namespace) => fitWorkload(contents, podSetsIn(namespace)).copies)).toEqual([2, 5]);
});

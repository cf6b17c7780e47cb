import { expect, it } from 'vitest';
import { node } from '../../../test/builders/objects.js';
import { ACCEPTED_SPECS, REFUSED_SPECS } from '../../../test/builders/refused-pods.js';
import { contentsOf, observedList, prepared } from '../../../test/builders/workloads.js';
import { fit } from '../fit/fit.js';

const nodes = [
  node('a', {
    'nvidia.com/gpu': '8',
    'hugepages-2Mi': '1Gi',
    'ephemeral-storage': '10Gi',
    'example.kubernetes.io/share': '4',
  }),
];
const limitRange = {
  metadata: { name: 'defaults', namespace: 'shop' },
  spec: { limits: [{ type: 'Container', defaultRequest: { 'ephemeral-storage': '1Mi' } }] },
};
const clusters = [contentsOf(nodes), contentsOf(nodes, [], { limitRanges: observedList([limitRange]) })];
const fitsOf = (spec: object) =>
  clusters.map((contents) => fit(contents, prepared({ metadata: { namespace: 'shop' }, spec })));

it.each(REFUSED_SPECS)('fits 0 times, with or without a LimitRange: %s', (reason, spec) => {
  for (const { replicas, reasons } of fitsOf(spec)) expect([replicas, reasons[0]]).toEqual([0, reason]);
});

it.each(ACCEPTED_SPECS)('finds room for a pod that the API server takes: %j', (spec) => {
  for (const { replicas } of fitsOf(spec)) expect(replicas).toBeGreaterThan(0);
});

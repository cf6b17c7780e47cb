import { describe, expect, it } from 'vitest';
import { countedWorkload } from '#domain/workload/written-workload.js';
import { claim, claimingPod, claimSpec, claimTemplate, exactly, GPU } from '../../test/builders/devices.js';
import { workloadSchema } from './workload.js';

const withRequests = (requests: object[], more: object = {}) => {
  const source = { ...claimTemplate('asked', { devices: { requests } }), ...more };
  return [claimingPod([source]), source];
};
const requestsOf = (input: unknown) => countedWorkload(workloadSchema.parse(input)).podSets[0]!.requests;

describe("a workload's claims", () => {
  it('show among its requests, so that it does not seem to ask for nothing', () => {
    const two = claimTemplate('two', claimSpec([exactly({ count: 2 }), exactly()]));
    const input = [claimingPod([two, claim('shared', {}), claimTemplate('in-cluster', {})]), two];
    expect(requestsOf(input)).toEqual({
      [`deviceclass.resource.kubernetes.io/${GPU}`]: '3',
      resourceclaims: '2',
    });
    expect(workloadSchema.parse(input).warnings).toEqual([]);
  });

  it('are read in the form of v1beta1 too', () => {
    const input = withRequests([{ name: 'gpu', deviceClassName: GPU, count: 2 }], {
      apiVersion: 'resource.k8s.io/v1beta1',
    });
    expect(Object.values(requestsOf(input))).toEqual(['2']);
  });

  it.each([
    [{ name: 'gpu', exactly: { deviceClassName: GPU, selector: [] } }, 'did you mean selectors?'],
    [{ name: 'gpu', exactly: { deviceClassName: GPU }, count: 2 }, 'belongs further in'],
    [{ name: 'gpu' }, 'needs either exactly or firstAvailable'],
    [{ name: 'gpu', exactly: exactly({ allocationMode: 'All', count: 2 }) }, 'must not be set'],
    [{ name: 'gpu', exactly: exactly({ allocationMode: 'Some' }) }, 'ExactCount or All'],
    [{ name: 'gpu', exactly: exactly({}, 'x'.repeat(10_241)) }, '10240'],
  ])('are refused by name in case %#', (request, message) => {
    const [issue] = workloadSchema.safeParse(withRequests([request])).error!.issues;
    expect(issue!.message).toContain(message);
    expect(issue!.message).toContain('ResourceClaimTemplate asked');
  });

  it('are refused if a constraint names no request, or if they are too large together', () => {
    const unknown = claimTemplate(
      'asked',
      claimSpec([exactly()], [{ matchAttribute: 'a/b', requests: ['gpu'] }]),
    );
    expect(() => workloadSchema.parse([claimingPod([unknown]), unknown])).toThrow('no request is named');
    const large = claimTemplate('large', claimSpec([exactly({}, 'x'.repeat(10_000))]));
    expect(() =>
      workloadSchema.parse([claimingPod(Array(30).fill(large) as (typeof large)[]), large]),
    ).toThrow('bytes in all');
  });

  it('warn of a field that may be newer, and of a template in another namespace', () => {
    const newer = withRequests([{ name: 'gpu', exactly: { deviceClassName: GPU, topologyHints: {} } }]);
    expect(workloadSchema.parse(newer).warnings).toEqual([
      expect.stringContaining('"topologyHints" is not known'),
    ]);
    const source = claimTemplate('asked', {}, 'other');
    const pod = { ...claimingPod([source]), metadata: { namespace: 'team' } };
    expect(workloadSchema.parse([pod, source]).warnings).toEqual([
      expect.stringContaining('not in namespace team'),
    ]);
  });
});

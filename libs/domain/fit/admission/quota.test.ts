import { expect, it } from 'vitest';
import { contentsOf, observedList, prepared } from '../../../../test/builders/workloads.js';
import { node } from '../../../../test/builders/objects.js';
import type { ClusterContents } from '../../cluster/cluster-contents.js';
import type { LimitRangeItem, ResourceList, ResourceQuota } from '../../kubernetes/objects.js';
import { fit } from '../fit.js';

const metadata = { name: 'team', namespace: 'team' };
const quota = (hard: ResourceList, used: ResourceList, spec: ResourceQuota['spec'] = {}) => ({
  resourceQuotas: observedList([{ metadata, spec, status: { hard, used } }]),
});
const range = (...limits: LimitRangeItem[]) => ({
  limitRanges: observedList([{ metadata, spec: { limits } }]),
});

function fitUnder(
  rules: Partial<ClusterContents>,
  resources: object,
  spec = {},
  namespace: string | null = 'team',
) {
  const sections = { resourceQuotas: observedList([]), limitRanges: observedList([]), ...rules };
  const manifest = { metadata: { namespace }, spec: { containers: [{ name: 'app', resources }], ...spec } };
  return fit(contentsOf([node('a', { cpu: '16' })], [], sections), prepared(manifest));
}

it('names limits.cpu when that is what the quota lacks', () => {
  const rules = quota(
    { 'requests.cpu': '2', 'limits.cpu': '2' },
    { 'requests.cpu': '0.8', 'limits.cpu': '1.1' },
  );
  expect(fitUnder(rules, { requests: { cpu: 1 }, limits: { cpu: 1 } })).toMatchObject({
    replicas: 0,
    reasons: ['ResourceQuota team: limits.cpu has 900m left, and a replica takes 1000m'],
    notEvaluated: [],
  });
});

it.each(['pods', 'count/pods', 'cpu', 'requests.cpu'])('is capped by what is left of %s', (key) => {
  expect(
    fitUnder(quota({ [key]: '5', services: '0' }, { [key]: '2' }), { requests: { cpu: 1 } }).replicas,
  ).toBe(3);
});

it('applies no quota of another namespace, or without a namespace', () => {
  const rules = quota({ pods: '0' }, { pods: '0' });
  expect(fitUnder(rules, { requests: { cpu: 1 } }, {}, 'other').replicas).toBe(16);
  expect(fitUnder(rules, { requests: { cpu: 1 } }, {}, null).replicas).toBe(16);
});

it('refuses a container that does not state what the quota counts, unless a LimitRange supplies it', () => {
  const rules = quota({ 'limits.memory': '3Gi' }, { 'limits.memory': '0' });
  expect(fitUnder(rules, {}).reasons).toEqual([
    'ResourceQuota team: every container must specify limits.memory',
  ]);
  expect(
    fitUnder({ ...rules, ...range({ type: 'Container', default: { memory: '1Gi' } }) }, {}).replicas,
  ).toBe(3);
});

it("prefers a container's own limit to the default request", () => {
  const rules = range({ type: 'Container', defaultRequest: { cpu: '2' } });
  expect(fitUnder(rules, {}).replicas).toBe(8);
  expect(fitUnder(rules, { limits: { cpu: 4 } }).replicas).toBe(4);
});

it.each([
  [{ type: 'Container', max: { cpu: '1' } }, 'above the maximum of 1'],
  [{ type: 'Pod', min: { cpu: '3' } }, 'below the minimum of 3'],
  [{ type: 'Container', maxLimitRequestRatio: { cpu: '1.5' } }, 'at most 1.5 times'],
])('fits no pod that the LimitRange %j refuses', (item, reason) => {
  expect(fitUnder(range(item), { requests: { cpu: 1 }, limits: { cpu: 2 } })).toMatchObject({
    replicas: 0,
    reasons: [expect.stringContaining(reason)],
  });
});

it('applies a scoped quota only to pods in its scope', () => {
  const matchExpressions = [{ scopeName: 'PriorityClass', operator: 'In', values: ['high'] }];
  const rules = quota({ pods: '2' }, { pods: '0' }, { scopeSelector: { matchExpressions } });
  expect(fitUnder(rules, {}, { priorityClassName: 'high' }).replicas).toBe(2);
  expect(fitUnder(rules, {}, { priorityClassName: 'low' }).replicas).toBe(110);
});

it('says so when quotas cannot be read, and still counts the nodes', () => {
  const errors = { resourceQuotas: { reason: 'Forbidden', message: 'no access' } };
  expect(fitUnder({ resourceQuotas: undefined, errors }, { requests: { cpu: 1 } })).toMatchObject({
    replicas: 16,
    stale: false,
    notEvaluated: [
      'ResourceQuotas: the cluster has not reported them (Forbidden: no access)',
      'Namespaces: the cluster has not reported them',
    ],
  });
});

it('is as old and as stale as a kept quota that it applies', () => {
  const kept = {
    ...quota({ pods: '2' }, { pods: '0' }).resourceQuotas,
    stale: true,
    observationTime: '2025-01-01T00:00:00.000Z',
  };
  expect(fitUnder({ resourceQuotas: kept }, {})).toMatchObject({
    replicas: 2,
    stale: true,
    observationTime: kept.observationTime,
  });
});

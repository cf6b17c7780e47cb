import { expect, it, vi } from 'vitest';
import { node, pod } from '../../../../test/builders/objects.js';
import { contentsOf, prepared, template } from '../../../../test/builders/workloads.js';
import { podReader } from '../../cluster/pod-info.js';
import type { Requirement } from '../../kubernetes/objects.js';
import { finish } from '../../steps.js';
import { fit } from '../fit.js';
import { countPodsAhead } from './pod-queries.js';

const HOST = 'kubernetes.io/hostname';
const labelled = (nodeName: string, labels: Record<string, string>, spec = {}) =>
  pod(nodeName, {}, { metadata: { labels }, spec });
const on = (topologyKey: string, ...matchExpressions: Requirement[]) => ({
  requiredDuringSchedulingIgnoredDuringExecution: [{ topologyKey, labelSelector: { matchExpressions } }],
});
const exists = (key: string): Requirement => ({ key, operator: 'Exists' });

it('leaves a fit among many unlike pods nothing to search for, and counts the pods that came meanwhile', () => {
  const nodes = ['a', 'b', 'c', 'd', 'e'].map((name) =>
    node(name, { pods: '1M' }, { labels: { zone: 'z' } }),
  );
  const jobs = Array.from({ length: 1000 }, (_, index) => labelled('a', { job: `${index}` }));
  const contents = contentsOf(nodes, jobs);
  const state = contents.state!.value;
  const podSet = prepared(
    template(
      { cpu: 1 },
      {
        affinity: { podAffinity: on('zone', exists('job')), podAntiAffinity: on(HOST, exists('job')) },
        topologySpreadConstraints: [
          { topologyKey: HOST, maxSkew: 3, labelSelector: { matchLabels: { app: 'web' } } },
        ],
      },
    ),
  );
  const forget = finish(countPodsAhead(state.pods, [podSet]));
  const bind = (nodeName: string, labels: Record<string, string>, spec = {}) =>
    state.assume(podReader('per-container')(labelled(nodeName, labels, spec)), state.slotFor(nodeName));
  bind('b', { job: 'late' });
  bind('c', {}, { affinity: { podAntiAffinity: on(HOST, exists('app')) } });
  bind('d', { app: 'web' });

  const searches = [vi.spyOn(state.pods, 'mayMatch'), vi.spyOn(state.pods, 'mayAvoid')];
  const answer = fit(contents, podSet);
  expect([answer.replicas, ...searches.map(({ mock }) => mock.calls.length)]).toEqual([5, 0, 0]);
  forget();
  expect(fit(contents, podSet)).toEqual(answer);
  expect(searches[0]).toHaveBeenCalledTimes(3);
});

const MANY = Array.from({ length: 200 }, (_, index) => `v${index}`);

it.each<[string, Requirement[], number]>([
  ['a key that the replicas have', [exists('app')], 4],
  ['a key that they lack', [exists('other')], 8],
  ['a long list with their value', [{ key: 'app', operator: 'In', values: [...MANY, 'web'] }], 4],
  ['a long list without it', [{ key: 'app', operator: 'In', values: MANY }], 8],
  ['every value but theirs', [exists('app'), { key: 'app', operator: 'NotIn', values: ['web'] }], 8],
  ['the lack of a key', [{ key: 'other', operator: 'DoesNotExist' }], 4],
])('finds a running pod whose anti-affinity is on %s', (_name, requirements, replicas) => {
  const avoider = labelled('a', {}, { affinity: { podAntiAffinity: on(HOST, ...requirements) } });
  expect(fit(contentsOf([node('a'), node('b')], [avoider]), prepared(template({ cpu: 1 }))).replicas).toBe(
    replicas,
  );
});

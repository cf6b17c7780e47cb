import { expect, it } from 'vitest';
import { contentsOf, prepared, template } from '../../../test/builders/workloads.js';
import { node } from '../../../test/builders/objects.js';
import { fit } from '../fit/fit.js';

const contents = contentsOf([node('a', {}, { labels: { disk: 'ssd' } })]);
const among = (key: string, ...values: string[]) => ({ key, operator: 'In', values });

function merged(nodeSelector?: object, nodeSelectorTerms?: object[]) {
  const affinity = nodeSelectorTerms && {
    nodeAffinity: { requiredDuringSchedulingIgnoredDuringExecution: { nodeSelectorTerms } },
  };
  const { replicas, nodeAffinity } = fit(contents, prepared(template({}, { nodeSelector, affinity })));
  return { replicas, terms: nodeAffinity?.requiredDuringSchedulingIgnoredDuringExecution.nodeSelectorTerms };
}

it('ANDs the node selector into every term', () => {
  const matchFields = [among('metadata.name', 'a')];
  expect(
    merged({ disk: 'ssd' }, [{ matchExpressions: [among('zone', 'b', 'a')] }, { matchFields }]).terms,
  ).toEqual([
    { matchExpressions: [among('disk', 'ssd'), among('zone', 'a', 'b')] },
    { matchExpressions: [among('disk', 'ssd')], matchFields },
  ]);
});

it('gives identical bytes for any order of keys, values and terms', () => {
  const rack = { matchExpressions: [{ operator: 'Exists', key: 'rack' }] };
  const one = merged({ a: '1', b: '2' }, [
    { matchExpressions: [among('x', 'p', 'q'), among('y', 'r')] },
    rack,
  ]);
  const other = merged({ b: 2, a: 1 }, [rack, { matchExpressions: [among('y', 'r'), among('x', 'q', 'p')] }]);
  expect(JSON.stringify(one)).toBe(JSON.stringify(other));
});

it('gives no affinity without a constraint', () => {
  expect(merged({})).toEqual({ replicas: 110, terms: undefined });
});

it('does not let the node selector bring an empty term to life', () => {
  expect(merged({ disk: 'ssd' }, [{}])).toEqual({ replicas: 0, terms: [{}] });
});

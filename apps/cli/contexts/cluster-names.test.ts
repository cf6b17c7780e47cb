import fc from 'fast-check';
import { expect, test } from 'vitest';
import { clusterName } from '#contracts/scalars.js';
import { clusterNameOf } from './cluster-names.js';

const namesOf = (contexts: string[]) => contexts.map((context) => clusterNameOf(context, contexts));

test.each([
  ['kind-dev', 'kind-dev'],
  ['arn:aws:eks:us-east-1:111122223333:cluster/Prod_1', 'prod-1'],
  ['gke_shop_europe-west1-b_web', 'web'],
  ['default/api-ocp-example-com:6443/kube:admin', 'api-ocp-example-com'],
  ['ana@example.com@lab.eu-west-1.eksctl.io', 'lab.eu-west-1.eksctl.io'],
  ['My Cluster', 'my-cluster'],
])('%s becomes %s', (context, name) => {
  expect(namesOf([context])).toEqual([name]);
});

test('a context that is a valid name keeps it, and its rivals get longer ones', () => {
  expect(namesOf(['admin@prod', 'prod', 'Prod'])).toEqual([
    'admin-prod',
    'prod',
    expect.stringMatching(/^prod-\w{8}$/),
  ]);
});

test('names are valid, distinct, and the same in any order', () => {
  const context = fc.string({ unit: fc.constantFrom(...'aA_@-.生'), minLength: 1, maxLength: 4 });
  fc.assert(
    fc.property(fc.uniqueArray(context), (some) => {
      const contexts = [...some, 'x'.repeat(300), 'x'.repeat(301)];
      const names = namesOf(contexts);
      names.forEach((name) => clusterName.parse(name));
      expect(new Set(names).size).toBe(contexts.length);
      expect(namesOf(contexts.toReversed())).toEqual(names.toReversed());
    }),
    { seed: 1 },
  );
});

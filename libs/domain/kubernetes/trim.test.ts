import { expect, it } from 'vitest';
import { groupPods } from '../snapshot/identical-pods.js';

const replica = (index: number, nodeName: string) => ({
  metadata: {
    name: `db-${index}`,
    namespace: 'shop',
    annotations: { note: 'private' },
    labels: { app: 'db', 'statefulset.kubernetes.io/pod-name': `db-${index}` },
  },
  spec: {
    nodeName,
    containers: [
      {
        name: 'db',
        image: 'private',
        args: ['private'],
        env: [{ value: 'private' }],
        resources: { requests: { cpu: '1' } },
      },
    ],
  },
  status: { phase: 'Running', containerStatuses: [{ name: 'db', resources: { requests: { cpu: '1' } } }] },
});

it('folds replicas into one group that holds only scheduling fields', () => {
  expect(groupPods([replica(0, 'a'), replica(1, 'b'), replica(2, 'a')])).toEqual([
    {
      metadata: { namespace: 'shop', labels: { app: 'db' } },
      spec: { containers: [{ resources: { requests: { cpu: '1' } } }] },
      counts: [
        ['a', 2],
        ['b', 1],
      ],
    },
  ]);
});

it('bounds a request that an API server takes and the hub would refuse', () => {
  const [group] = groupPods([{ spec: { containers: [{ resources: { requests: { cpu: '10e99' } } }] } }]);
  expect(group?.spec?.containers?.[0]?.resources?.requests).toEqual({ cpu: '1e64' });
});

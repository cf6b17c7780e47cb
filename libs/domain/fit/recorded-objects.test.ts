import { describe, expect, it } from 'vitest';
import { contentsOfDump, workloadIn } from '../../../test/builders/dumps.js';
import { recordedObjects } from '../../../test/support/recorded-cases.js';
import { fitWorkload } from './copies.js';

const { objects, workloads } = recordedObjects();
const contents = await contentsOfDump(objects);

describe.each(workloads)('$name', ({ manifests, replicasBound }) => {
  it('fits as often as kube-scheduler bound it', () => {
    const answer = fitWorkload(contents, workloadIn(manifests));
    expect(answer).toMatchObject({ replicas: replicasBound, notEvaluated: [] });
  });
});

it.each(workloads.filter((each) => each.replicasBoundWithPreemption !== undefined))(
  '$name fits with preemption as often as kube-scheduler bound it',
  ({ manifests, replicasBound, replicasBoundWithPreemption }) => {
    const answer = fitWorkload(contents, workloadIn(manifests), { include: ['preemption'] });
    expect(answer).toMatchObject({
      replicas: replicasBound,
      withPreemption: { replicas: replicasBoundWithPreemption },
    });
  },
);

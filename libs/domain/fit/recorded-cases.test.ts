import { describe, expect, it } from 'vitest';
import { contentsOf, prepared } from '../../../test/builders/workloads.js';
import { RECORDED_CASES, recordedCase } from '../../../test/support/recorded-cases.js';
import { fit } from './fit.js';

describe.each(RECORDED_CASES)('on the recorded cluster %s', (name) => {
  const { nodes, pods, scheduler } = recordedCase(name);
  const contents = contentsOf(nodes.items, pods.items);

  it.each(scheduler.workloads)(
    '$name fits as often as kube-scheduler bound it',
    ({ template, replicasBound }) => {
      const answer = fit(contents, prepared(template));
      expect(answer.replicas).toBe(replicasBound);
      expect(answer.orderDependent).toBeUndefined();
    },
  );
});

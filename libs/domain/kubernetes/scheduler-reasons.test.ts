import { expect, it } from 'vitest';
import { pod } from '../../../test/builders/objects.js';
import { schedulerReasons } from './scheduler-reasons.js';
import { trimPod } from './trim.js';

const turnedDown = (message: string, reason = 'Unschedulable', nodeName?: string) =>
  trimPod(
    pod(nodeName, { cpu: '1' }, { status: { conditions: [{ type: 'PodScheduled', reason, message }] } }),
  );

it('keeps replicas identical whatever the numbers of nodes, and is the same when trimmed again', () => {
  const message = (nodes: number) =>
    `0/${nodes + 2} nodes are available: ${nodes} Insufficient cpu, 2 node(s) had untolerated taint {gpu: true}. no new claims to deallocate, preemption: 0/5 nodes are available: 5 No preemption victims found for incoming pod.`;
  const trimmed = turnedDown(message(3));
  expect(schedulerReasons(trimmed)).toEqual([
    'Insufficient cpu',
    'node(s) had untolerated taint {gpu: true}',
  ]);
  expect([turnedDown(message(40)), trimPod(trimmed)]).toEqual([trimmed, trimmed]);
});

it("keeps pods' names at home", () => {
  const missing =
    '0/3 nodes are available: persistentvolumeclaim "data-web-0" not found. preemption: 0/3 nodes';
  expect(schedulerReasons(turnedDown(missing))).toEqual(['persistentvolumeclaim "..." not found']);
  expect(schedulerReasons(turnedDown('binding shop/web-0 failed', 'SchedulerError'))).toEqual([
    'SchedulerError',
  ]);
});

it('says nothing of a pod that has a node', () => {
  expect(turnedDown('Insufficient cpu', 'Unschedulable', 'a').status).toBeUndefined();
});

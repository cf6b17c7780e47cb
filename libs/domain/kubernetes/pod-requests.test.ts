import { describe, expect, it } from 'vitest';
import type { Pod } from './objects.js';
import { podRequests, type ResizeRule, resizeRuleOf } from './pod-requests.js';
import { trimPod } from './trim.js';

const asks = (name: string, cpu: string) => ({ name, resources: { requests: { cpu } } });
const sidecar = (name: string, cpu: string) => ({ ...asks(name, cpu), restartPolicy: 'Always' });
const infeasible = [{ type: 'PodResizePending', reason: 'Infeasible' }];
const podLevel = (spec: string, running: string, allocated: string, conditions?: typeof infeasible): Pod => ({
  spec: { resources: { requests: { cpu: spec } }, containers: [{}] },
  status: { resources: { requests: { cpu: running } }, allocatedResources: { cpu: allocated }, conditions },
});

/** Trimming must never change the answer, so each case checks both. */
function millicores(pod: Pod, rule?: ResizeRule) {
  expect(podRequests(trimPod(pod), rule)).toEqual(podRequests(pod, rule));
  return Number(podRequests(pod, rule).get('cpu') ?? 0);
}

describe("a pod's request", () => {
  it.each<[string, number, Pod]>([
    [
      'sidecar 1, then init 3, app 2',
      4000,
      { spec: { initContainers: [sidecar('s', '1'), asks('i', '3')], containers: [asks('a', '2')] } },
    ],
    [
      'init 3, then sidecar 1, app 1',
      3000,
      { spec: { initContainers: [asks('i', '3'), sidecar('s', '1')], containers: [asks('a', '1')] } },
    ],
    [
      'pod-level 2, bare containers',
      2000,
      { spec: { resources: { requests: { cpu: '2' } }, containers: [{}] } },
    ],
    [
      'pod-level 2 with overhead',
      2250,
      {
        spec: {
          resources: { requests: { cpu: '2' } },
          overhead: { cpu: '250m' },
          containers: [asks('a', '1')],
        },
      },
    ],
    ['pod-level 1, status still 4', 4000, podLevel('1', '4', '4')],
    ['pod-level 1, status 1, allocated 3', 3000, podLevel('1', '1', '3')],
    ['pod-level 4, status still 1', 4000, podLevel('4', '1', '1')],
    ['pod-level 4 that is infeasible, status 1', 1000, podLevel('4', '1', '1', infeasible)],
    [
      'two containers of 400u, rounded once',
      1,
      { spec: { containers: [asks('a', '400u'), asks('b', '400u')] } },
    ],
    [
      'spec 1, status still 4',
      4000,
      { spec: { containers: [asks('a', '1')] }, status: { containerStatuses: [asks('a', '4')] } },
    ],
    [
      'spec 1, status 1, allocated 3',
      3000,
      {
        spec: { containers: [asks('a', '1')] },
        status: { containerStatuses: [{ ...asks('a', '1'), allocatedResources: { cpu: '3' } }] },
      },
    ],
    [
      'spec 64 infeasible, status 1',
      1000,
      {
        spec: { containers: [asks('a', '64')] },
        status: { conditions: infeasible, containerStatuses: [asks('a', '1')] },
      },
    ],
    [
      'a resized sidecar',
      3000,
      { spec: { initContainers: [sidecar('s', '1')] }, status: { initContainerStatuses: [asks('s', '3')] } },
    ],
    [
      "an ordinary init container's status",
      1000,
      { spec: { initContainers: [asks('i', '1')] }, status: { initContainerStatuses: [asks('i', '3')] } },
    ],
  ])('for %s is %im', (_title, expected, pod) => {
    expect(millicores(pod)).toBe(expected);
  });

  it('takes only cpu, memory and huge pages from pod-level requests', () => {
    const requests = { 'hugepages-2Mi': '2Mi', 'nvidia.com/gpu': '1' };
    expect(Object.fromEntries(podRequests({ spec: { resources: { requests } } }))).toEqual({
      'hugepages-2Mi': 2097152n,
      pods: 1n,
    });
  });

  it.each([
    [undefined, 6000],
    ['v1.36.2-gke.1', 6000],
    ['v1.37.0', 4000],
    ['v1.100.0', 4000],
  ])('follows version %s when two containers swap sizes', (version, expected) => {
    const pod = {
      spec: { containers: [asks('a', '1'), asks('b', '3')] },
      status: { containerStatuses: [asks('a', '3'), asks('b', '1')] },
    };
    expect(millicores(pod, resizeRuleOf(version))).toBe(expected);
  });
});

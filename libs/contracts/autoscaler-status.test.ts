import { expect, it } from 'vitest';
import { readStatusConfigMap } from './autoscaler-status.js';

const YAML = `time: 2026-01-05 09:33:00.123 +0000 UTC
autoscalerStatus: Running
clusterWide:
  health: {status: Healthy, nodeCounts: {registered: {total: 9}}}
nodeGroups:
- name: workers
  health:
    status: Healthy
    nodeCounts:
      registered: {total: 3, ready: 3, notStarted: 0}
    cloudProviderTarget: 4
    minSize: 1
    maxSize: 10
  scaleUp:
    status: Backoff
    backoffInfo: {errorCode: QUOTA_EXCEEDED, errorMessage: ask for more}
`;

const PROSE = `Cluster-autoscaler status at 2026-01-05 09:33:00.123 +0000 UTC:
Cluster-wide:
  Health:      Healthy (ready=9 unready=0 notStarted=0 longNotStarted=0 registered=9 longUnregistered=0)
  ScaleUp:     NoActivity (ready=9 registered=9)

NodeGroups:
  Name:        workers
  Health:      Healthy (ready=3 unready=0 notStarted=0 registered=3 longUnregistered=7 cloudProviderTarget=4 (minSize=1, maxSize=10))
               LastProbeTime:      2026-01-05 09:33:00.123 +0000 UTC
  ScaleUp:     Backoff (ready=3 cloudProviderTarget=4)

  Name:        sick
  Health:      Unhealthy (ready=0 registered=2 cloudProviderTarget=2 (minSize=0, maxSize=5))
  ScaleUp:     NoActivity (ready=0 cloudProviderTarget=2)
`;

const annotations = { 'cluster-autoscaler.kubernetes.io/last-updated': '2026-01-05 10:33:00.123 +0100 CET' };
const read = (status: string) =>
  readStatusConfigMap({ metadata: { name: 'status', annotations }, data: { status } });
const workers = { name: 'workers', maxSize: 10, target: 4, registered: 3, scaleUp: 'Backoff' };

it.each(['\n', '\r\n'])('reads both formats, with lines that end in %j', (ending) => {
  expect(read(YAML.replaceAll('\n', ending))).toMatchObject({
    updatedAt: '2026-01-05T09:30:00.000Z',
    nodeGroups: [{ ...workers, errorCode: 'QUOTA_EXCEEDED' }],
  });
  expect(read(PROSE.replaceAll('\n', ending))).toMatchObject({
    nodeGroups: [workers, { name: 'sick', maxSize: 5, scaleUp: 'Unhealthy' }],
  });
});

it.each([
  ['autoscalerStatus: Initializing', 'still starting'],
  ['Cluster-autoscaler status at 2026-01-05:\nInitializing', 'still starting'],
  ['nodeGroups: [', 'not valid YAML'],
  ['', 'neither known format'],
])('does not take %j for a cluster without groups', (status, why) => {
  expect(read(status)).toMatchObject({ unreadable: expect.stringContaining(why) as string });
});

it('leaves alone what it has read already', () => {
  expect(readStatusConfigMap(read(YAML))).toEqual(read(YAML));
});

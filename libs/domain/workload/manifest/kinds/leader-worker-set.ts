import { countAt, productOf } from '../counts.js';
import type { FoundPodSet, Reader } from '../reader.js';
import { objectWith, POD_TEMPLATE, shape } from '../shapes.js';
import { startsInOrder } from './notes.js';

const PREFIX = 'leaderworkerset.sigs.k8s.io';

const MADE_UP_LABELS = Object.fromEntries(
  ['group-index', 'group-key', 'subgroup-index', 'subgroup-key', 'template-revision-hash'].map((name) => [
    `${PREFIX}/${name}`,
    undefined,
  ]),
);

/** `replicas` groups, each of one leader and `size` - 1 workers. */
export const LEADER_WORKER_SET: Reader = {
  shape: objectWith({
    spec: shape({
      nested: {
        leaderWorkerTemplate: shape({
          nested: { leaderTemplate: POD_TEMPLATE, workerTemplate: POD_TEMPLATE },
          scheduling: 'size volumeClaimTemplates',
          other: 'persistentVolumeClaimRetentionPolicy restartPolicy subGroupPolicy',
        }),
      },
      scheduling: 'replicas',
      other: 'networkConfig rolloutStrategy startupPolicy',
    }),
  }),
  read(document) {
    const spec = document.root.at('spec');
    const [group, order] = [spec.at('leaderWorkerTemplate'), spec.at('startupPolicy')];
    const [groups, size] = [countAt(spec.at('replicas')), countAt(group.at('size'))];
    const [leaderTemplate, workerTemplate] = [group.at('leaderTemplate'), group.at('workerTemplate')];
    const instanceLabels = { ...MADE_UP_LABELS, [`${PREFIX}/name`]: document.name };
    const shared = {
      queuedInParts: groups.pods > 1,
      kueuePodSet: leaderTemplate.isSet ? undefined : group.path().join(),
    };
    const leader: FoundPodSet = {
      ...shared,
      name: 'leader',
      count: size.unreadable ? { ...size, pods: groups.pods } : groups,
      template: leaderTemplate.isSet ? leaderTemplate : workerTemplate,
      roleLabels: { [`${PREFIX}/worker-index`]: '0' },
      instanceLabels,
    };
    const worker: FoundPodSet = {
      ...shared,
      name: 'worker',
      count: productOf(document, groups, { ...size, pods: size.pods - 1 }),
      template: workerTemplate,
      instanceLabels: { ...instanceLabels, [`${PREFIX}/worker-index`]: undefined },
    };
    return {
      podSets: size.pods > 1 ? [leader, worker] : [leader],
      // A group of one pod is a replica like a Deployment's.
      cohesion: size.pods > 1 ? 'gang' : undefined,
      warnings: [order.text === 'LeaderReady' && startsInOrder(document, order)],
      notEvaluated: [
        group.at('volumeClaimTemplates').length > 0 &&
          "the LeaderWorkerSet's volumeClaimTemplates: their topology, capacity and attach limits",
      ],
    };
  },
};

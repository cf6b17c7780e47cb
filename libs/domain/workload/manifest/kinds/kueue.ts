import { LABEL_KEY } from '../../../kubernetes/label-selector.js';
import { DEFAULT_POD_SET_NAME } from '../../pod-set.js';
import { countAt } from '../counts.js';
import type { Field } from '../field.js';
import { boundedItems, type FoundPodSet, type Reader } from '../reader.js';
import { objectWith, POD_TEMPLATE, shape } from '../shapes.js';
import { queued, startsWithFewer } from './notes.js';

const OTHER_REQUESTS = [
  'preferred',
  'unconstrained',
  'podSetSliceRequiredTopology',
  'podsetSliceRequiredTopologyConstraints',
];

const TOPOLOGY_REQUEST = shape({
  scheduling: `podSetGroupName required ${OTHER_REQUESTS.join(' ')}`,
  other: 'podIndexLabel podSetSliceSize subGroupCount subGroupIndexLabel',
});

export const KUEUE_WORKLOAD: Reader = {
  shape: objectWith({
    spec: shape({
      nested: {
        podSets: shape({
          nested: { template: POD_TEMPLATE, topologyRequest: TOPOLOGY_REQUEST },
          scheduling: 'count',
          other: 'minCount name',
        }),
      },
      other: `active maximumExecutionTimeSeconds preemptionGates priority priorityClassName priorityClassRef
        priorityClassSource queueName`,
    }),
  }),
  read(document) {
    const spec = document.root.at('spec');
    const written = boundedItems(document, spec.at('podSets'));
    const podSets = written.map(podSetOf);
    return {
      podSets,
      cohesion: 'gang',
      warnings: [
        spec.at('active').text === 'false' && `${document.title} is not active, and is counted as if it were`,
        ...written.map((each, index) =>
          startsWithFewer(document, each.at('minCount'), podSets[index]!.count.pods),
        ),
      ],
      notEvaluated: [queued(spec.at('queueName'))],
    };
  },
};

function podSetOf(podSet: Field): FoundPodSet {
  const request = podSet.at('topologyRequest');
  const label = request.at('required').text;
  const topology =
    label && LABEL_KEY.test(label)
      ? { within: { label }, group: request.at('podSetGroupName').text }
      : undefined;
  return {
    name: podSet.at('name').text ?? DEFAULT_POD_SET_NAME,
    count: countAt(podSet.at('count')),
    template: podSet.at('template'),
    topology,
    notEvaluated: [...(topology ? [] : ['required']), ...OTHER_REQUESTS].map(
      (name) => request.at(name).isSet && `topology: a pod set's topologyRequest.${name}`,
    ),
  };
}

import { BUILT_IN_KINDS } from './built-in-kinds.js';
import { countAt, ONE_POD } from './counts.js';
import { boundedItems, missingPart, type Reader } from './reader.js';
import { objectWith, POD_TEMPLATE, podSpec, shape, templateOf } from './shapes.js';

/** `{podSets: [{name, count, template}]}`, which stands for any kind that has no reader. */
export const POD_SETS: Reader = {
  shape: shape({
    nested: { podSets: shape({ nested: { template: POD_TEMPLATE }, scheduling: 'count', other: 'name' }) },
  }),
  read(document) {
    const podSets = boundedItems(document, document.root.at('podSets')).map((podSet) => ({
      name: podSet.at('name').text,
      count: countAt(podSet.at('count')),
      template: podSet.at('template'),
    }));
    return { podSets, cohesion: podSets.length > 1 ? 'gang' : undefined };
  },
};

export const ARGO_ROLLOUT: Reader = {
  shape: objectWith({
    spec: shape({
      nested: { template: POD_TEMPLATE },
      scheduling: 'replicas workloadRef',
      other: `analysis minReadySeconds paused progressDeadlineAbort progressDeadlineSeconds restartAt
        revisionHistoryLimit rollbackWindow selector strategy`,
    }),
  }),
  read(document, find) {
    const spec = document.root.at('spec');
    const [podSet, reference] = [
      { count: countAt(spec.at('replicas')), queuedInParts: true },
      spec.at('workloadRef'),
    ];
    if (!reference.isSet) return { podSets: [{ ...podSet, template: spec.at('template') }] };
    const [kind = '', name = ''] = [reference.at('kind').text, reference.at('name').text];
    const part = find(kind, name, document.namespace);
    const referred = part && BUILT_IN_KINDS.get(kind)?.read(part, find)?.podSets[0];
    if (!referred) throw missingPart(document, kind, name);
    const goesOn =
      referred.count.source === 'stated' &&
      referred.count.pods > 0 &&
      (reference.at('scaleDown').text ?? 'never') === 'never';
    return {
      podSets: [{ ...podSet, template: referred.template }],
      parts: [part],
      alsoCheck: [{ document: part }],
      warnings: [
        goesOn && `${document.title} does not scale ${part.title} down, whose own replicas are not counted`,
      ],
    };
  },
};

export const KNATIVE_SERVICE: Reader = {
  shape: objectWith({
    spec: shape({
      nested: {
        template: templateOf(
          podSpec('containerConcurrency idleTimeoutSeconds responseStartTimeoutSeconds timeoutSeconds'),
        ),
      },
      other: 'traffic',
    }),
  }),
  read({ root }) {
    const template = root.at('spec', 'template');
    if (!template.at('spec', 'containers').isSet) return undefined;
    return {
      podSets: [{ count: ONE_POD, template, queuedInParts: true }],
      notEvaluated: ['sidecar: the requests of queue-proxy, which Knative injects'],
    };
  },
};

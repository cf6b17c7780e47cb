// An AppWrapper embeds whole objects. For a kind that has no reader, it says where the pod templates are.
import { InvalidInput } from '../../../invalid-input.js';
import { countAt } from '../counts.js';
import { ManifestDocument } from '../documents.js';
import type { Field, Path } from '../field.js';
import { containersOutside, GENERIC_KIND } from '../generic-kind.js';
import { holdsContainers, holdsRequests } from '../holds-containers.js';
import { boundedItems, MAX_POD_SETS, type Reader, type Reading, tooMany } from '../reader.js';
import { objectWith, POD_TEMPLATE, shape } from '../shapes.js';
import { isUnreadWorkload } from '../unread-kinds.js';
import { suspended } from './notes.js';

const COMPONENT = shape({
  nested: { podSets: shape({ scheduling: 'path replicas', other: 'annotations' }) },
  unchecked: 'annotations podSetInfos template',
});

export function appWrapper(readerOf: (document: ManifestDocument) => Reader): Reader {
  const self: Reader = {
    shape: objectWith({ spec: shape({ nested: { components: COMPONENT }, other: 'managedBy suspend' }) }),
    read(wrapper, find) {
      const spec = wrapper.root.at('spec');
      const components = boundedItems(wrapper, spec.at('components'), 'components');
      const embedded = components.map((component) => new ManifestDocument(component.at('template')));
      let podSetCount = 0;
      const unread: string[] = [];
      const readings = embedded.flatMap((owner, index) => {
        const reader = readerOf(owner);
        if (reader === self) throw new InvalidInput(`${wrapper.title} holds another AppWrapper`);
        const declared = reader === GENERIC_KIND ? declaredIn(wrapper, components[index]!, owner) : undefined;
        const reading = declared ?? reader.read(owner, find);
        if (!reading && (isUnreadWorkload(owner) || holdsContainers(owner.root))) {
          throw new InvalidInput(
            `${wrapper.title} declares no podSets for ${owner.title}, which cannot be read`,
          );
        }
        podSetCount += reading?.podSets.length ?? 0;
        if (podSetCount > MAX_POD_SETS) throw tooMany(wrapper);
        if (!reading && holdsRequests(owner))
          unread.push(`${owner.title} states requests for pods that cannot be read, and is left out`);
        return reading ? [{ alsoCheck: [], ...reading, owner, isDeclared: declared !== undefined }] : [];
      });
      return {
        podSets: readings.flatMap(({ owner, podSets, notEvaluated = [] }) =>
          podSets.map((podSet) => ({
            ...podSet,
            owner,
            name:
              [(readings.length > 1 || !podSet.name) && owner.name, podSet.name].filter(Boolean).join('-') ||
              undefined,
            queuedInParts: false,
            notEvaluated: [...notEvaluated, ...(podSet.notEvaluated ?? [])],
          })),
        ),
        parts: readings.flatMap(({ parts = [] }) => parts),
        embedded,
        alsoCheck: readings.flatMap(({ owner, alsoCheck, isDeclared }) =>
          isDeclared ? alsoCheck : [{ document: owner }, ...alsoCheck],
        ),
        cohesion: 'gang',
        warnings: [
          suspended(wrapper, spec.at('suspend')),
          ...unread,
          ...readings.flatMap(({ warnings = [] }) => warnings),
        ],
        notEvaluated: [
          components.some((component) => component.at('podSetInfos').length > 0) &&
            'podSetInfos: the node selectors and tolerations that Kueue gave the AppWrapper',
        ],
      };
    },
  };
  return self;
}

function declaredIn(
  wrapper: ManifestDocument,
  component: Field,
  owner: ManifestDocument,
): Reading | undefined {
  const podSets = boundedItems(wrapper, component.at('podSets')).map((podSet) => {
    const template = component.at(...stepsOf(podSet.at('path').text ?? ''));
    if (!template.at('spec').isSet) {
      throw new InvalidInput(`${wrapper.titleOf(podSet.at('path'))} leads to no pod template`);
    }
    return { count: countAt(podSet.at('replicas')), template };
  });
  const alsoCheck = podSets.map(({ template }) => ({
    document: owner,
    field: template,
    shape: POD_TEMPLATE,
  }));
  if (podSets.length === 0) return undefined;
  return {
    podSets,
    alsoCheck,
    warnings: [
      containersOutside(
        owner,
        podSets.map(({ template }) => template),
      ),
    ],
  };
}

/** Of a path such as `template.spec.workers[0].template`. */
function stepsOf(path: string): Path {
  return (path.slice(0, 1024).match(/[^.[\]]+/g) ?? []).map((step) =>
    /^\d+$/.test(step) ? Number(step) : step,
  );
}

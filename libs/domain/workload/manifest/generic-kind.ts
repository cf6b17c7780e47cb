import { countAt, jobCount } from './counts.js';
import type { ManifestDocument } from './documents.js';
import type { Field } from './field.js';
import { holdsContainers } from './holds-containers.js';
import type { Reader } from './reader.js';
import { METADATA, objectWith, POD_TEMPLATE, shape } from './shapes.js';

/** What holds `template` in a Deployment, a CronJob and a PodTemplate, which other kinds imitate. */
const OWNER_PATHS = [['spec'], ['spec', 'jobTemplate', 'spec'], []];

const COUNTS = 'completions parallelism replicas';

const jobTemplate = shape({
  nested: {
    metadata: METADATA,
    spec: shape({ nested: { template: POD_TEMPLATE }, scheduling: COUNTS, isOpen: true }),
  },
  isOpen: true,
});

const spec = shape({
  nested: { template: POD_TEMPLATE, jobTemplate },
  scheduling: `${COUNTS} volumeClaimTemplates`,
  isOpen: true,
});

/** For a kind that has no reader of its own. */
export const GENERIC_KIND: Reader = {
  shape: objectWith({ spec, template: POD_TEMPLATE }, true),
  read(document) {
    const { root } = document;
    const owner = OWNER_PATHS.map((path) => root.at(...path)).find(
      (each) => each.at('template', 'spec', 'containers').value !== undefined,
    );
    if (!owner) return undefined;
    const [template, replicas] = [owner.at('template'), root.at('spec', 'replicas')];
    return {
      podSets: [{ count: replicas.isSet ? countAt(replicas) : jobCount(owner), template }],
      warnings: [containersOutside(document, [template])],
    };
  },
};

export function containersOutside({ root, title }: ManifestDocument, templates: Field[]): string | false {
  return (
    holdsContainers(root, ...templates) &&
    `${title} holds containers outside its pod template, which are not counted`
  );
}

import { z } from 'zod';
import { PERSISTENT_VOLUME, STORAGE_CLASS } from '#domain/kubernetes/storage-fields.js';
import { BETA_CLASS_ANNOTATION } from '#domain/kubernetes/storage-names.js';
import type { PersistentVolume, StorageClass } from '#domain/kubernetes/storage-objects.js';
import { trimVolume } from '#domain/kubernetes/storage-trim.js';
import { trimmerOf } from '#domain/kubernetes/trim-fields.js';
import type { ManifestDocument } from '#domain/workload/manifest/documents.js';
import type { WorkloadTemplate } from '#domain/workload/pod-template.js';
import {
  type GivenStorage,
  hasClaim,
  type TemplateVolume,
  type WrittenClaim,
} from '#domain/workload/volumes.js';
import { objectSchema } from './kubernetes.js';
import { maybe, quantity, text } from './scalars.js';
import type { TemplateSource } from './template-source.js';
import { strictLabelSelector } from './workload-selectors.js';

/** Of PersistentVolumes, and of StorageClasses. */
const MAX_GIVEN = 256;
const MAX_UNREAD = 5;

const claimFields = {
  storageClassName: maybe(text),
  accessModes: maybe(
    z.array(z.enum(['ReadWriteOnce', 'ReadOnlyMany', 'ReadWriteMany', 'ReadWriteOncePod'])).max(8),
  ),
  volumeMode: maybe(z.enum(['Filesystem', 'Block'])),
  volumeAttributesClassName: maybe(text),
  resources: maybe(z.object({ requests: maybe(z.object({ storage: maybe(quantity) })) })),
  selector: maybe(strictLabelSelector),
  volumeName: maybe(text),
};

const claimMetadata = z.object({
  name: maybe(text),
  annotations: maybe(z.object({ [BETA_CLASS_ANNOTATION]: maybe(text) })),
});

/** A PersistentVolumeClaim, or a template for one. */
const claimManifest = z
  .object({ metadata: maybe(claimMetadata), spec: maybe(z.looseObject(claimFields)) })
  .transform(({ metadata, spec = {} }): { name: string; claim: WrittenClaim } => {
    const { accessModes, volumeMode, volumeAttributesClassName, selector, volumeName } = spec;
    const storage = spec.resources?.requests?.storage;
    const unread = Object.keys(spec).filter((key) => spec[key] != null && !Object.hasOwn(claimFields, key));
    const claim = {
      storageClassName: metadata?.annotations?.[BETA_CLASS_ANNOTATION] ?? spec.storageClassName,
      accessModes,
      volumeMode,
      volumeAttributesClassName,
      resources: storage === undefined ? undefined : { requests: { storage } },
      selector,
      volumeName,
      unread: unread.length > 0 ? unread.slice(0, MAX_UNREAD).map((key) => key.slice(0, 64)) : undefined,
    };
    return { name: metadata?.name ?? '', claim };
  });

const volume = z
  .looseObject({
    name: text,
    persistentVolumeClaim: maybe(z.object({ claimName: maybe(text) })),
    ephemeral: maybe(z.object({ volumeClaimTemplate: maybe(claimManifest) })),
  })
  .transform(({ name, ...sources }): TemplateVolume => {
    const claimName = sources.persistentVolumeClaim?.claimName;
    const claim = sources.ephemeral?.volumeClaimTemplate?.claim;
    return {
      name,
      sources: Object.keys(sources)
        .filter((source) => sources[source] != null)
        .slice(0, 1)
        .map((source) => source.slice(0, 64)),
      ...(claimName ? { claimName } : claim && { claim }),
    };
  });

export const podVolumes = maybe(z.array(volume).max(256));

const claimTemplates = maybe(z.array(claimManifest).max(100));

const givenVolume = (
  objectSchema(PERSISTENT_VOLUME, {}) as z.ZodType as z.ZodType<PersistentVolume>
).transform(
  // The API server takes no status from a manifest.
  ({ metadata, spec }) => trimVolume({ metadata, spec }),
);
const trimClass = trimmerOf(STORAGE_CLASS);
const givenClass = (objectSchema(STORAGE_CLASS, {}) as z.ZodType as z.ZodType<StorageClass>).transform(
  (storageClass) => trimClass(storageClass),
);

/** Adds a StatefulSet's claim templates, and the claims, volumes and classes that stand beside the workload. */
export function withVolumeClaims(template: WorkloadTemplate, source: TemplateSource): WorkloadTemplate {
  const { document, parse } = source;
  const own = claimTemplatesOf(document, source);
  // A claim template takes the place of a volume with its name.
  const others = (template.spec.volumes ?? []).filter(({ name }) => !own.some((each) => each.name === name));
  const volumes = [...others, ...own];
  if (!volumes.some(hasClaim)) return { ...template, spec: { ...template.spec, volumes } };

  // A document without a namespace goes wherever the others are applied.
  const isBeside = ({ namespace }: ManifestDocument): boolean =>
    !namespace || !template.namespace || namespace === template.namespace;
  const claims = ofKind('PersistentVolumeClaim', source).filter(isBeside);
  const sets = ofKind('StatefulSet', source).filter(isBeside);
  const completed = volumes.map((each) => {
    const { claimName } = each;
    if (!claimName) return each;
    const given = claims.findLast(({ name }) => name === claimName);
    const claim = given
      ? parse(claimManifest, given.root, given)?.claim
      : claimOfReplica(claimName, sets, source);
    return claim ? { ...each, claim } : each;
  });
  return { ...template, spec: { ...template.spec, volumes: completed }, givenStorage: givenStorage(source) };
}

function claimTemplatesOf(document: ManifestDocument, { parse }: TemplateSource): TemplateVolume[] {
  return (parse(claimTemplates, document.root.at('spec', 'volumeClaimTemplates'), document) ?? []).map(
    ({ name, claim }) => ({
      name,
      sources: ['volumeClaimTemplates'],
      claim,
      claimPrefix: document.name && `${name}-${document.name.slice(0, 253)}-`,
    }),
  );
}

/** Such as `data-db-0`, which the StatefulSet `db` makes from its template `data`. */
function claimOfReplica(
  name: string,
  sets: ManifestDocument[],
  source: TemplateSource,
): WrittenClaim | undefined {
  const prefix = /^(.+-)\d+$/.exec(name)?.[1];
  const found = sets
    .filter((set) => prefix?.endsWith(`-${set.name}-`))
    .flatMap((set) => claimTemplatesOf(set, source))
    .find(({ claimPrefix }) => claimPrefix === prefix);
  if (found)
    source.warn(
      `claim ${name} is of a StatefulSet's replica. Where it does not exist yet, it is counted as one more claim, which need not be near that replica`,
    );
  return found?.claim;
}

function ofKind(kind: string, { documents }: TemplateSource): ManifestDocument[] {
  return documents.filter(
    (each) => each.kind === kind && (each.isBuiltIn || each.group === 'storage.k8s.io'),
  );
}

function givenStorage(source: TemplateSource): GivenStorage | undefined {
  function read<Item>(kind: string, schema: z.ZodType<Item>): Item[] {
    const found = ofKind(kind, source);
    if (found.length > MAX_GIVEN)
      source.warn(`only the first ${MAX_GIVEN} of ${found.length} ${kind} objects are used`);
    return found.slice(0, MAX_GIVEN).flatMap((each) => source.parse(schema, each.root, each) ?? []);
  }
  const [volumes, classes] = [read('PersistentVolume', givenVolume), read('StorageClass', givenClass)];
  return volumes.length + classes.length > 0 ? { volumes, classes } : undefined;
}

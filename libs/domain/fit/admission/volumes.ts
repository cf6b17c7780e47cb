// Resolves a pod set's claims against a cluster: to a volume, to a search for one, or to a refusal.
import type { ObjectList } from '../../cluster/object-list.js';
import { SELECTED_NODE_ANNOTATION } from '../../kubernetes/storage-names.js';
import type { PersistentVolume, PersistentVolumeClaim } from '../../kubernetes/storage-objects.js';
import { driverOf } from '../../storage/attachments.js';
import {
  bySize,
  bytesOf,
  hasAccessModes,
  hasSameMode,
  isAvailable,
  suiting,
} from '../../storage/free-volumes.js';
import { perVersion } from '../../storage/per-version.js';
import { claimKey, isForOnePod, type PodClaim } from '../../storage/pod-volumes.js';
import type { PodSet } from '../../workload/pod-set.js';
import type { TemplateVolume } from '../../workload/volumes.js';
import { type AdmissionStep, refused } from './admitted.js';
import { claimFault } from './claim-rules.js';
import { StorageCatalog } from './storage-catalog.js';

/** A claim, or the reason why no pod can have it. */
type Resolved = PodClaim | string;

export const volumeClaims: AdmissionStep = (admitted, objects) => {
  const { podSet } = admitted;
  if (podSet.volumes.length === 0) return admitted;
  const catalog = new StorageCatalog(objects, podSet.givenStorage);
  const resolved = podSet.volumes
    .filter(
      ({ claimName }, at, all) => !claimName || all.findIndex((each) => each.claimName === claimName) === at,
    )
    .flatMap((volume) => resolve(volume, podSet, catalog) ?? []);
  const claims = resolved.filter((each) => typeof each !== 'string').sort(bySize);

  const isAttached = claims.some((claim) => driverOf(claim) !== undefined);
  if (isAttached) catalog.useAttachLimits();
  if (
    (isAttached || claims.some(isForOnePod)) &&
    objects.contents.state?.value.pods.claims.areReported === false
  )
    objects.notEvaluated.add("running pods' volumes: the cluster has not reported them");
  const completed =
    claims.length > 0 ? { ...admitted, volumes: { storage: catalog.storage, claims } } : admitted;
  return resolved.filter((each) => typeof each === 'string').reduce(refused, completed);
};

const claimNames = perVersion(
  (list: ObjectList<PersistentVolumeClaim>) => new Set(list.unsorted().map(({ metadata }) => metadata.name)),
);

function resolve(volume: TemplateVolume, podSet: PodSet, catalog: StorageCatalog): Resolved | undefined {
  const { namespace, namespaceGiven } = podSet;
  const { claimName: name, claim: written } = volume;
  const title = name ? `claim ${name}` : `the claim of volume ${volume.name}`;
  const known = name ? catalog.objects.read('persistentVolumeClaims') : undefined;
  const existing = known?.get(claimKey({ namespace, name }));
  if (existing) return resolveExisting({ title, namespace, name }, existing, catalog);

  if (written) {
    const spec = { ...written, storageClassName: written.storageClassName ?? catalog.defaultClass() };
    const leftOver = volume.claimPrefix ? catalog.leftOver(namespace, volume.claimPrefix) : undefined;
    const claim = {
      title,
      namespace,
      name,
      spec,
      size: bytesOf(spec.resources?.requests),
      isNew: true,
      leftOver,
    };
    const fault = claimFault(
      claim,
      namespaceGiven ? catalog.objects.peek('limitRanges')?.inNamespace(namespace) : [],
    );
    return fault ? `${title} ${fault}` : resolveUnbound(claim, catalog, volume);
  }
  if (known && (namespaceGiven || !claimNames(known).has(name!)))
    return `${title} does not exist${namespaceGiven ? ` in namespace ${namespace}` : ''}`;
  if (known)
    catalog.objects.notEvaluated.add(`${title}: the workload names no namespace, and it is not in "default"`);
  return undefined;
}

function resolveExisting(
  identity: Pick<PodClaim, 'title' | 'namespace' | 'name'>,
  { metadata, spec = {}, status }: PersistentVolumeClaim,
  catalog: StorageCatalog,
): Resolved {
  const claim = { ...identity, spec, size: bytesOf(spec.resources?.requests), isNew: false };
  if (metadata.deletionTimestamp) return `${claim.title} is being deleted`;
  if (status?.phase === 'Lost') return `${claim.title} has lost its volume`;
  if (!spec.volumeName || status?.phase === 'Pending')
    return resolveUnbound(claim, catalog, { selectedNode: metadata.annotations?.[SELECTED_NODE_ANNOTATION] });
  if (!catalog.objects.read('persistentVolumes')) return claim;
  const volume = catalog.volume(spec.volumeName);
  return volume ? { ...claim, volume } : missingVolume(claim);
}

const missingVolume = ({ title, spec }: PodClaim): string =>
  `${title} names PersistentVolume ${spec.volumeName}, which does not exist`;

function resolveUnbound(
  claim: PodClaim,
  catalog: StorageCatalog,
  { claimPrefix, selectedNode }: { claimPrefix?: string; selectedNode?: string },
): Resolved {
  const { title, spec } = claim;
  const areVolumesKnown = catalog.objects.read('persistentVolumes') !== undefined;
  if (spec.volumeName) return resolveNamedVolume(claim, catalog, areVolumesKnown);
  const setAside = claim.name === undefined ? undefined : catalog.setAsideFor(claimKey(claim));
  if (setAside && hasSizeAndMode(claim, setAside)) return { ...claim, volume: setAside };

  const { storageClassName: className = '' } = spec;
  const areClassesKnown = catalog.objects.read('storageClasses') !== undefined;
  const storageClass = catalog.class(className);
  if (!storageClass && !areClassesKnown) return claim;
  const isImmediate = storageClass?.volumeBindingMode !== 'WaitForFirstConsumer';
  if (isImmediate && !claim.isNew) return `${title} is not bound, and does not wait for a first consumer`;

  const pools = catalog.pools(className);
  const retained = claimPrefix ? catalog.retained(claim.namespace, claimPrefix) : [];
  // Provisioners refuse a claim that has a selector.
  const provisioning =
    storageClass && !spec.selector ? catalog.provisioning(storageClass, claim.size) : undefined;
  if (!provisioning && !areVolumesKnown) return claim;
  if (provisioning || retained.length > 0 || pools.some(({ volumes }) => volumes.some(suiting(claim))))
    return { ...claim, search: { isImmediate, pools, retained, provisioning, selectedNode } };

  const cause = storageClass
    ? `StorageClass ${className} provisions none${spec.selector ? ' for a claim with a selector' : ''}`
    : className
      ? `StorageClass ${className} does not exist`
      : `it has no StorageClass${spec.storageClassName === undefined ? ', since the cluster has no default one' : ''}`;
  return `${title} matches no free PersistentVolume, and ${cause}`;
}

/** If each replica has its own claim, the first takes the volume and the others find none. */
function resolveNamedVolume(claim: PodClaim, catalog: StorageCatalog, areVolumesKnown: boolean): Resolved {
  const { title, spec } = claim;
  const volume = catalog.volume(spec.volumeName!);
  if (!volume) return areVolumesKnown ? missingVolume(claim) : claim;
  const { claimRef, storageClassName = '' } = volume.spec ?? {};
  const suits = claimRef
    ? claimRef.namespace === claim.namespace && claimRef.name === claim.name
    : hasSizeAndMode(claim, volume) &&
      hasAccessModes(spec, volume) &&
      storageClassName === (spec.storageClassName ?? '');
  if (!isAvailable(volume) || !suits)
    return `${title} names PersistentVolume ${spec.volumeName}, which ${isAvailable(volume) ? 'does not suit it' : 'is not free'}`;
  return claim.name === undefined
    ? { ...claim, search: { isImmediate: true, pools: [], retained: [{ claimName: '', volume }] } }
    : { ...claim, volume };
}

function hasSizeAndMode({ spec, size }: PodClaim, volume: PersistentVolume): boolean {
  return bytesOf(volume.spec?.capacity) >= size && hasSameMode(spec, volume);
}

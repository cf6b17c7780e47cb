import type { ObjectList } from '../../cluster/object-list.js';
import { requirementsOf } from '../../kubernetes/label-selector.js';
import { isQuantity, parseAmount } from '../../kubernetes/quantity.js';
import {
  DEFAULT_CLASS_ANNOTATIONS,
  driverOfProvisioner,
  NO_PROVISIONER,
} from '../../kubernetes/storage-names.js';
import type * as k8s from '../../kubernetes/storage-objects.js';
import { getOrCreate } from '../../lookup.js';
import { compareText } from '../../ordering.js';
import { objectKey } from '../../snapshot/section-descriptor.js';
import {
  indexVolumes,
  type VolumeIndex,
  volumeIndexOf,
  type VolumePool,
} from '../../storage/free-volumes.js';
import { perVersion } from '../../storage/per-version.js';
import {
  claimKey,
  type ClusterStorage,
  type Provisioning,
  type VolumeSearch,
} from '../../storage/pod-volumes.js';
import type { GivenStorage } from '../../workload/volumes.js';
import type { ClusterObjects } from './cluster-objects.js';

type Capacity = NonNullable<Provisioning['capacities']>[number] & { largest: bigint };

const NOTHING_GIVEN: GivenStorage = { volumes: [], classes: [] };

/** The keys that end in an ordinal, by what comes before it. */
function byPrefix(keys: Iterable<string>): Map<string, string[]> {
  const found = new Map<string, string[]>();
  for (const key of keys) {
    const length = key.lastIndexOf('-') + 1;
    if (/^\d+$/.test(key.slice(length)))
      getOrCreate(found, key.slice(0, length), (): string[] => []).push(key);
  }
  return found;
}

const claimsByPrefix = perVersion((list: ObjectList<k8s.PersistentVolumeClaim>) =>
  byPrefix(list.unsorted().map(objectKey)),
);
const setAsideByPrefix = new WeakMap<VolumeIndex, Map<string, string[]>>();

const capacitiesByClass = perVersion((list: ObjectList<k8s.CSIStorageCapacity>) => {
  const bytesIn = (text = ''): bigint | undefined =>
    isQuantity(text) ? parseAmount('storage', text) : undefined;
  const byClass = new Map<string | undefined, Capacity[]>();
  for (const { storageClassName, nodeTopology, capacity, maximumVolumeSize } of list.items) {
    const all = getOrCreate(byClass, storageClassName, (): Capacity[] => []);
    const largest = bytesIn(maximumVolumeSize ?? capacity);
    if (!nodeTopology || largest === undefined) continue;
    const matchExpressions = requirementsOf(nodeTopology);
    const terms = matchExpressions.length > 0 ? [{ matchExpressions }] : undefined;
    all.push({ terms, bytes: bytesIn(capacity), largest });
  }
  return byClass;
});

/** A cluster's storage objects, together with those that were given beside the workload. */
export class StorageCatalog {
  readonly storage: ClusterStorage;
  private readonly given: GivenStorage;
  private known?: VolumeIndex[];

  constructor(
    readonly objects: ClusterObjects,
    { volumes, classes } = NOTHING_GIVEN,
  ) {
    this.storage = {
      classes: objects.peek('storageClasses'),
      volumes: objects.peek('persistentVolumes'),
      claims: objects.peek('persistentVolumeClaims'),
      csiNodes: objects.peek('csiNodes'),
      attachments: objects.peek('volumeAttachments'),
    };
    this.given = {
      volumes: volumes.filter(({ metadata }) => !this.storage.volumes?.get(metadata.name)),
      classes: classes.filter(({ metadata }) => !this.storage.classes?.get(metadata.name)),
    };
  }

  class(name: string): k8s.StorageClass | undefined {
    return (
      this.storage.classes?.get(name) ?? this.given.classes.find(({ metadata }) => metadata.name === name)
    );
  }

  volume(name: string): k8s.PersistentVolume | undefined {
    return (
      this.storage.volumes?.get(name) ?? this.given.volumes.find(({ metadata }) => metadata.name === name)
    );
  }

  /** Of several, the newest, and then the first by name. */
  defaultClass(): string | undefined {
    const isDefault = ({ metadata }: k8s.StorageClass): boolean =>
      DEFAULT_CLASS_ANNOTATIONS.some((key) => metadata.annotations?.[key] === 'true');
    const newestFirst = (this.objects.read('storageClasses')?.items ?? [])
      .filter(isDefault)
      .sort((a, b) => compareText(b.metadata.creationTimestamp ?? '', a.metadata.creationTimestamp ?? ''));
    return (this.given.classes.findLast(isDefault) ?? newestFirst[0])?.metadata.name;
  }

  pools(className: string): readonly VolumePool[] {
    return this.indexes.flatMap(({ poolsByClass }) => poolsByClass.get(className) ?? []);
  }

  setAsideFor(key: string): k8s.PersistentVolume | undefined {
    return this.indexes.map(({ setAside }) => setAside.get(key)).find(Boolean);
  }

  /** The volumes of the claims, existing or awaited, whose name is the prefix and an ordinal. */
  retained(namespace: string, prefix: string): VolumeSearch['retained'] {
    const claims = this.objects.read('persistentVolumeClaims');
    const keys = [
      claims && claimsByPrefix(claims),
      ...this.indexes.map((index) =>
        getOrCreate(setAsideByPrefix, index, () => byPrefix(index.setAside.keys())),
      ),
    ].flatMap((each) => each?.get(`${namespace}/${prefix}`) ?? []);
    return [...new Set(keys)].sort().flatMap((key) => {
      const volumeName = claims?.get(key)?.spec?.volumeName;
      const volume = volumeName ? this.volume(volumeName) : this.setAsideFor(key);
      return volume ? [{ claimName: key.slice(namespace.length + 1), volume }] : [];
    });
  }

  /** How many claims of the lowest free ordinals exist, and have no pod. */
  leftOver(namespace: string, prefix: string): number {
    const users = this.objects.contents.state?.value.pods.claims;
    if (!users?.areReported) return 0;
    const exists = (name: string): boolean => !!this.storage.claims?.get(claimKey({ namespace, name }));
    let unused = 0;
    for (let ordinal = 0; exists(prefix + ordinal); ordinal++)
      if (users.using(namespace, prefix + ordinal).length === 0) unused++;
    return unused;
  }

  provisioning(storageClass: k8s.StorageClass, size: bigint): Provisioning | undefined {
    const { metadata, provisioner, allowedTopologies } = storageClass;
    if (!provisioner || provisioner === NO_PROVISIONER) return undefined;
    return {
      driver: driverOfProvisioner(provisioner),
      allowedTopologies: allowedTopologies?.map(({ matchLabelExpressions = [] }) => ({
        matchExpressions: matchLabelExpressions.map(({ key, values }) => ({ key, operator: 'In', values })),
      })),
      capacities: this.capacities(metadata.name, provisioner)?.filter(({ largest }) => largest >= size),
    };
  }

  /** Makes the answer depend on all that attach limits are worked out from. */
  useAttachLimits(): void {
    this.objects.read('csiNodes');
    this.objects.read('persistentVolumeClaims');
    this.readIfSent('volumeAttachments');
  }

  private get indexes(): VolumeIndex[] {
    const { volumes } = this.storage;
    return (this.known ??= [...(volumes ? [volumeIndexOf(volumes)] : []), indexVolumes(this.given.volumes)]);
  }

  /** Undefined unless the driver asks the scheduler to check them. */
  private capacities(className: string, provisioner: string): Capacity[] | undefined {
    this.readIfSent('csiDrivers');
    const drivers = this.objects.peek('csiDrivers');
    if (drivers && !drivers.get(provisioner)?.spec?.storageCapacity) return undefined;
    const list = drivers
      ? this.objects.read('csiStorageCapacities')
      : this.objects.peek('csiStorageCapacities');
    const capacities = list && (capacitiesByClass(list).get(className) ?? []);
    if (drivers) return capacities;
    if (capacities?.length) this.objects.noteGaps('csiDrivers');
    return undefined;
  }

  /** Few dumps have these kinds, and they seldom change a count. So only a failure to collect them is named. */
  private readIfSent(name: 'csiDrivers' | 'volumeAttachments'): void {
    const { reason = 'NotReported' } = this.objects.contents.errors[name] ?? {};
    if (this.objects.peek(name) || reason !== 'NotReported') this.objects.read(name);
  }
}

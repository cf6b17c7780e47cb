// Workloads with volumes, each with nodes, classes and a namespace of its own, so that many can be bound at once.
import type { Dice } from '../builders/dice.js';
import { node } from '../builders/objects.js';
import * as storage from '../builders/storage.js';
import {
  claimSpec,
  DRIVER,
  HOST,
  near,
  ofDriver,
  storageClass,
  using,
  volume,
  ZONE,
} from '../builders/storage.js';

export const EBS = 'ebs.csi.aws.com';
const TRACKED = 'tracked.example.com';
const ZONES = ['a', 'b', 'c'];

/** The newer of two default classes is the first by name too, in case both are made within one second. */
export const SHARED_OBJECTS = [
  storageClass('older-default', storage.inZones('a'), storage.DEFAULT),
  storageClass('default', storage.inZones('a', 'b'), storage.DEFAULT),
  storage.trackingDriver(TRACKED),
];

interface Scene {
  dice: Dice;
  /** The namespace, and the start of every other name. */
  id: string;
  nodes: string[];
  /** In the cluster beforehand. */
  objects: object[];
  /** Given with the workload. */
  beside: object[];
}

const sizes = (dice: Dice) => dice.pick('5Gi', '10Gi', '20Gi', '40Gi');
const ebsDisk = (name: string) => ({
  awsElasticBlockStore: { volumeID: `vol-${Buffer.from(name).toString('hex')}` },
});

function freeVolumes({ dice, id, objects }: Scene, storageClassName: string, place: () => object) {
  const unusual = () =>
    dice.pick(
      { volumeMode: 'Block' },
      { accessModes: ['ReadOnlyMany'] },
      { claimRef: { namespace: id, name: 'other' } },
    );
  objects.push(
    ...dice.list(6, 14, (index) =>
      volume(
        `${storageClassName}-${index}`,
        sizes(dice),
        { storageClassName, ...place(), ...dice.maybe(20, unusual) },
        { labels: { tier: dice.pick('fast', 'fast', 'slow') } },
      ),
    ),
  );
}

/** Each adds a class and what goes with it, and gives the class's name. */
const CLASSES: Record<string, (scene: Scene, name: string) => string | undefined> = {
  default: () => undefined,
  dynamic({ dice, objects, beside }, name) {
    dice.pick(objects, objects, beside).push(
      storageClass(
        name,
        dice.maybe(60, () => storage.inZones(dice.pick(...ZONES), 'd')),
      ),
    );
    return name;
  },
  migrated({ objects }, name) {
    objects.push(storageClass(name, { provisioner: 'kubernetes.io/aws-ebs' }));
    return name;
  },
  tracked({ dice, id, objects }, name) {
    const amounts = () =>
      dice.pick({ capacity: '8Gi' }, { capacity: '1Ti' }, { capacity: '1Ti', maximumVolumeSize: '8Gi' });
    objects.push(
      storageClass(name, { provisioner: TRACKED }),
      ...ZONES.slice(0, 2).map((zone) => storage.capacity(id, name, zone, amounts())),
    );
    return name;
  },
  local(scene, name) {
    scene.objects.push(storageClass(name, storage.STATIC));
    freeVolumes(scene, name, () => near(HOST, scene.dice.pick(...scene.nodes)));
    return name;
  },
  zonal(scene, name) {
    scene.objects.push(storageClass(name, storage.STATIC));
    freeVolumes(scene, name, () => near(ZONE, scene.dice.pick(...ZONES)));
    return name;
  },
  partly(scene, name) {
    scene.objects.push(storageClass(name, { provisioner: 'plain.example.com', ...storage.inZones('a') }));
    freeVolumes(scene, name, () => near(ZONE, scene.dice.pick(...ZONES)));
    return name;
  },
  classless(scene, name) {
    scene.dice.maybe(70, () => freeVolumes(scene, name, () => ({})));
    return name;
  },
};

/** Each adds a claim that all replicas share. */
const SHARED: Record<string, (scene: Scene) => void> = {
  bound({ dice, id, nodes, objects }) {
    const byName = { matchFields: [{ key: 'metadata.name', operator: 'In', values: [nodes[0]] }] };
    const place = dice.pick<object>(near(ZONE, 'a', 'b'), near(HOST, ...nodes.slice(1)), {
      nodeAffinity: { required: { nodeSelectorTerms: [byName] } },
    });
    objects.push(...storage.boundPair(id, 'shared', 'ReadWriteMany', { ...place, ...ofDriver(id) }));
    dice.maybe(50, () => objects.push(storage.podWith(id, 'sharer', dice.pick(...nodes), [using('shared')])));
    dice.maybe(50, () => objects.push(storage.attachment(`${id}-shared`, dice.pick(...nodes))));
  },
  labelled({ dice, id, objects }) {
    const labels = { [dice.pick(ZONE, 'failure-domain.beta.kubernetes.io/zone')]: dice.pick('a', 'b__c') };
    objects.push(...storage.boundPair(id, 'shared', 'ReadWriteMany', {}, labels));
  },
  exclusive({ dice, id, nodes, objects }) {
    objects.push(...storage.boundPair(id, 'shared', 'ReadWriteOncePod', ofDriver(id)));
    dice.maybe(50, () => objects.push(storage.podWith(id, 'holder', dice.pick(...nodes), [using('shared')])));
  },
  waiting({ dice, id, objects, beside }) {
    objects.push(
      storageClass(
        `${id}-shared`,
        dice.maybe(60, () => storage.inZones('a')),
      ),
    );
    const spec = claimSpec(`${id}-shared`, '1Gi', {
      accessModes: [dice.pick('ReadWriteMany', 'ReadWriteOncePod')],
    });
    dice.pick(objects, beside).push(storage.claim(id, 'shared', spec));
  },
  given({ dice, id, beside }) {
    const [name, traits] = [`${id}-given`, { accessModes: ['ReadWriteMany'] }];
    beside.push(
      volume(name, dice.pick('1Gi', '10Gi', '10Gi'), {
        storageClassName: name,
        ...traits,
        ...near(ZONE, 'a'),
      }),
      storage.claim(
        id,
        'shared',
        claimSpec(name, '5Gi', { ...traits, volumeName: dice.maybe(50, () => name) }),
      ),
    );
  },
  missing: () => undefined,
};

function addRunningPods({ dice, id, nodes, objects }: Scene) {
  for (const index of dice.list(1, 4, (each) => each)) {
    const [name, nodeName] = [`old${index}`, dice.pick(...nodes)];
    const source = dice.pick<object>(
      ofDriver(`${id}-${name}`),
      ofDriver(`${id}-${name}`),
      ofDriver(`${id}-twin`),
      ebsDisk(id + name),
    );
    const user = (volumes: object[]) => storage.podWith(id, name, nodeName, volumes);
    objects.push(
      ...storage.boundPair(id, name, 'ReadWriteOnce', source),
      ...dice.pick(
        [user([using(name)])],
        [user([using(name)]), storage.attachment(`${id}-${name}`, nodeName)],
        [storage.attachment(`${id}-${name}`, nodeName)],
        [user([{ name: 'inline', ...ebsDisk(id + name + 'inline') }])],
        [user([storage.ephemeral('scratch', claimSpec('default'))])],
      ),
    );
  }
}

export function randomScenario(dice: Dice, id: string) {
  const nodes = dice.list(3, 4, (index) => `${id}-node-${index}`);
  const scene: Scene = { dice, id, nodes, objects: [], beside: [] };
  const { objects, beside } = scene;
  for (const [index, name] of nodes.entries()) {
    const labels = { scenario: id, [ZONE]: ZONES[index] ?? 'a' };
    objects.push(
      { apiVersion: 'v1', kind: 'Node', ...node(name, { pods: String(dice.between(2, 4)) }, { labels }) },
      storage.csiNode(
        name,
        dice.maybe(85, () => dice.between(2, 5)),
        [DRIVER, EBS, TRACKED],
      ),
    );
  }
  addRunningPods(scene);

  const shared = dice.maybe(50, () => dice.pick(...Object.keys(SHARED), 'bound', 'waiting'));
  if (shared) SHARED[shared]!(scene);
  const kind = shared
    ? dice.maybe(50, () => dice.pick('default', 'local'))
    : dice.pick(...Object.keys(CLASSES));
  const className = kind && CLASSES[kind]!(scene, `${id}-${kind}`);
  const selector = kind === 'local' ? dice.maybe(40, () => ({ matchLabels: { tier: 'fast' } })) : undefined;
  const claims = kind
    ? dice.list(1, 2, () => claimSpec(className, dice.pick('5Gi', '10Gi', '20Gi'), { selector }))
    : [];
  if (kind === 'dynamic' && dice.pick(true, false)) {
    const hard = dice.pick(
      { 'requests.storage': '45Gi' },
      { [`${className}.storageclass.storage.k8s.io/persistentvolumeclaims`]: '3' },
    );
    const used = Object.fromEntries(Object.keys(hard).map((key) => [key, '1']));
    objects.push({
      apiVersion: 'v1',
      kind: 'ResourceQuota',
      metadata: { name: 'storage', namespace: id },
      spec: { hard },
      status: { hard, used },
    });
  }

  const scratch = dice.maybe(25, () => claims.pop());
  const spread = {
    topologyKey: ZONE,
    maxSkew: 2,
    whenUnsatisfiable: 'DoNotSchedule',
    labelSelector: { matchLabels: { app: 'web' } },
  };
  const workload = storage.statefulSet(id, claims, {
    nodeSelector: { scenario: id },
    volumes: [
      ...(shared ? [using('shared')] : []),
      ...(scratch ? [storage.ephemeral('scratch', scratch)] : []),
    ],
    topologySpreadConstraints: dice.maybe(15, () => [spread]),
  });
  return { id, theme: `${shared ?? 'no'} shared, ${kind ?? 'no'} own`, objects, beside, workload };
}

export type Scenario = ReturnType<typeof randomScenario>;

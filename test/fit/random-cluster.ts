// Seeded clusters and workloads, small enough to fill and dense enough that the rules collide.
import type { Dice } from '../builders/dice.js';

const HOST = 'kubernetes.io/hostname';
const ZONE = 'topology.kubernetes.io/zone';
const RACK = 'example.com/rack';
const GPU = 'nvidia.com/gpu';
const APPS = ['web', 'db', 'cache'];
export const SHARED_NAMESPACES = ['team-a', 'team-b'];

export function randomNode(dice: Dice, name: string) {
  const zone = dice.maybe(90, () => dice.pick('a', 'b', 'c'));
  const state = dice.maybe(18, () => dice.pick('unschedulable', 'not-ready', 'unreachable'));
  const allocatable = {
    cpu: dice.pick('2', '3920m', '8', '16'),
    memory: dice.pick('4Gi', '7800Mi', '16G', '64Gi'),
    pods: String(dice.between(3, 10)),
    [GPU]: dice.maybe(30, () => dice.pick('2', '4')),
  };
  const ready = state === 'not-ready' ? 'False' : state === 'unreachable' ? 'Unknown' : 'True';
  const taints = [
    // The node controller's taints, which this control plane has no controller to add.
    state && { key: `node.kubernetes.io/${state}`, effect: 'NoSchedule' },
    ready !== 'True' && { key: `node.kubernetes.io/${state}`, effect: 'NoExecute' },
    dice.maybe(20, () => ({
      key: 'dedicated',
      value: dice.pick('batch', 'infra'),
      effect: dice.pick('NoSchedule', 'NoExecute', 'PreferNoSchedule'),
    })),
  ];
  const labels = {
    [HOST]: name,
    [ZONE]: zone,
    [RACK]: dice.maybe(85, () => dice.pick('r1', 'r2', 'r3', 'r4')),
    generation: dice.maybe(80, () => String(dice.between(1, 5))),
  };
  return {
    metadata: { name, labels },
    spec: { unschedulable: state === 'unschedulable', taints: taints.filter(Boolean) },
    status: { capacity: allocatable, allocatable, conditions: [{ type: 'Ready', status: ready }] },
  };
}

function podLabels(dice: Dice) {
  return { app: dice.pick(...APPS), ...dice.maybe(60, () => ({ track: dice.pick('stable', 'canary') })) };
}

function podSelector(dice: Dice, own: string) {
  return dice.pick<object | undefined>(
    ...Array<object>(5).fill({ matchLabels: { app: own } }),
    { matchLabels: { app: dice.pick(...APPS) } },
    { matchLabels: { app: dice.pick(...APPS) } },
    {
      matchExpressions: [
        { key: 'app', operator: dice.pick('In', 'NotIn'), values: [own, dice.pick(...APPS)] },
      ],
    },
    { matchExpressions: [{ key: 'app', operator: 'Exists' }] },
    dice.pick({}, undefined),
  );
}

function requiredTerms(dice: Dice, own: string, keys: string[]) {
  const terms = dice.list(1, dice.pick(1, 1, 2), () => {
    const labelSelector = podSelector(dice, own);
    return {
      topologyKey: dice.pick(...keys),
      labelSelector,
      ...(labelSelector &&
        dice.maybe(20, () => ({ [dice.pick('matchLabelKeys', 'mismatchLabelKeys')]: ['track'] }))),
      namespaces: dice.maybe(15, () => [dice.pick(...SHARED_NAMESPACES)]),
      namespaceSelector: dice.maybe(20, () =>
        dice.pick({}, { matchLabels: { 'kubernetes.io/metadata.name': 'team-b' } }),
      ),
    };
  });
  return { requiredDuringSchedulingIgnoredDuringExecution: terms };
}

function container(dice: Dice, name: string, portChance: number) {
  const amounts = {
    cpu: dice.maybe(80, () => dice.pick('50m', '100m', '250m', '0.5', '1')),
    memory: dice.maybe(70, () => dice.pick('64Mi', '300M', '512Mi', '1.5Gi')),
  };
  const gpus = dice.maybe(5, () => ({ [GPU]: '1' }));
  return {
    name,
    image: 'example.com/app:1',
    resources: dice.pick<object>(
      { requests: amounts, limits: gpus },
      { requests: amounts, limits: { cpu: '1', memory: '2Gi', ...gpus } },
      { limits: { ...amounts, ...gpus } },
    ),
    ports: dice.maybe(portChance, () => [
      {
        containerPort: 80,
        hostPort: 80,
        protocol: dice.pick(undefined, 'TCP', 'UDP'),
        hostIP: dice.pick(undefined, '0.0.0.0', '10.0.0.1', '10.0.0.2'),
      },
    ]),
  };
}

function containers(dice: Dice, portChance: number) {
  return {
    containers: dice.list(1, dice.pick(1, 2), (index) =>
      container(dice, `app-${index}`, index ? 0 : portChance),
    ),
    initContainers: dice.maybe(25, () =>
      dice.list(1, 2, (index) => ({
        ...container(dice, `init-${index}`, portChance),
        restartPolicy: dice.pick(undefined, 'Always'),
      })),
    ),
    resources: dice.maybe(10, () => ({
      [dice.pick('requests', 'limits')]: dice.pick({ cpu: '4' }, { memory: '8Gi' }),
    })),
  };
}

export function randomRunningPod(dice: Dice, name: string, nodeName: string) {
  const labels = podLabels(dice);
  const podAntiAffinity = dice.maybe(8, () =>
    requiredTerms(dice, labels.app, [HOST, HOST, HOST, RACK, ZONE]),
  );
  return {
    fate: dice.maybe(20, () => dice.pick('terminating', 'Succeeded', 'Failed')),
    metadata: { name, namespace: dice.pick(...SHARED_NAMESPACES), labels },
    spec: { ...containers(dice, 15), nodeName, affinity: { podAntiAffinity } },
  };
}

function nodeTerm(dice: Dice, nodeNames: string[]) {
  const expression = () =>
    dice.pick<object>(
      { key: ZONE, operator: dice.pick('In', 'NotIn'), values: dice.pick(['a'], ['b', 'c']) },
      { key: 'generation', operator: dice.pick('Gt', 'Lt'), values: [String(dice.between(1, 5))] },
      { key: RACK, operator: dice.pick('Exists', 'Exists', 'DoesNotExist') },
    );
  return {
    matchExpressions: dice.maybe(85, () => dice.list(1, dice.pick(1, 2), expression)),
    matchFields: dice.maybe(20, () => [
      { key: 'metadata.name', operator: dice.pick('In', 'NotIn'), values: [dice.pick(...nodeNames)] },
    ]),
  };
}

function spreadConstraints(dice: Dice, own: string) {
  return dice.pick([ZONE], [ZONE], [HOST], [RACK], [ZONE, HOST], [ZONE, RACK]).map((topologyKey) => {
    const labelSelector = podSelector(dice, own);
    const policy = () => dice.maybe(40, () => dice.pick('Honor', 'Ignore'));
    return {
      topologyKey,
      labelSelector,
      maxSkew: dice.pick(1, 1, 2, 3),
      ...(dice.maybe(10, () => ({ whenUnsatisfiable: 'ScheduleAnyway' })) ?? {
        whenUnsatisfiable: 'DoNotSchedule',
        minDomains: dice.maybe(20, () => dice.between(2, 5)),
      }),
      matchLabelKeys: labelSelector && dice.maybe(20, () => ['track']),
      nodeAffinityPolicy: policy(),
      nodeTaintsPolicy: policy(),
    };
  });
}

export function randomTemplate(dice: Dice, namespace: string, nodeNames: string[]) {
  const labels = { ...podLabels(dice), ...dice.maybe(30, () => ({ app: 'new' })) };
  const toleration = () =>
    dice.pick<object>(
      { operator: 'Exists', effect: dice.pick(undefined, 'NoSchedule') },
      { key: 'dedicated', value: dice.pick('batch', 'infra'), effect: dice.pick(undefined, 'NoSchedule') },
      {
        key: `node.kubernetes.io/${dice.pick('unschedulable', 'not-ready', 'unreachable')}`,
        operator: 'Exists',
        effect: 'NoSchedule',
      },
    );
  const spec = {
    ...containers(dice, 12),
    activeDeadlineSeconds: dice.maybe(15, () => 600),
    nodeSelector: dice.maybe(12, () => ({ [ZONE]: dice.pick('a', 'b') })),
    tolerations: dice.maybe(50, () => dice.list(1, 2, toleration)),
    topologySpreadConstraints: dice.maybe(45, () => spreadConstraints(dice, labels.app)),
    affinity: {
      nodeAffinity: dice.maybe(25, () => ({
        requiredDuringSchedulingIgnoredDuringExecution: {
          nodeSelectorTerms: dice.list(1, 3, () => nodeTerm(dice, nodeNames)),
        },
      })),
      podAffinity: dice.maybe(22, () => requiredTerms(dice, labels.app, [HOST, ZONE, ZONE, RACK])),
      podAntiAffinity: dice.maybe(25, () => requiredTerms(dice, labels.app, [HOST, HOST, ZONE, RACK])),
    },
  };
  return { metadata: { namespace, labels }, spec };
}

export function randomNamespaceRules(dice: Dice) {
  const hard = {
    pods: dice.maybe(40, () => String(dice.between(4, 20))),
    [dice.pick('cpu', 'requests.cpu')]: dice.maybe(50, () => dice.pick('3200m', '6')),
    'limits.cpu': dice.maybe(35, () => dice.pick('4', '9500m')),
    [dice.pick('memory', 'requests.memory', 'limits.memory')]: dice.maybe(40, () => dice.pick('5Gi', '12G')),
    [`requests.${GPU}`]: '3',
  };
  const scopeName = dice.maybe(25, () =>
    dice.pick('Terminating', 'NotTerminating', 'NotBestEffort', 'CrossNamespacePodAffinity'),
  );
  const used = Object.entries(hard).flatMap(([key, limit]) =>
    limit ? [[key, dice.pick('0', '1', '2')] as const] : [],
  );
  const limits = [
    dice.maybe(75, () => ({
      type: 'Container',
      default: dice.maybe(80, () => ({ cpu: dice.pick('750m', '1'), memory: '2Gi' })),
      defaultRequest: dice.maybe(60, () => ({ cpu: '200m', memory: '256Mi' })),
      min: dice.maybe(15, () => ({ cpu: '100m' })),
      max: dice.maybe(25, () => ({ cpu: '1' })),
      maxLimitRequestRatio: dice.maybe(15, () => ({ cpu: '5' })),
    })),
    dice.maybe(15, () => ({ type: 'Pod', max: { cpu: '2' } })),
  ];
  return {
    quota: {
      spec: { hard, scopeSelector: scopeName && { matchExpressions: [{ scopeName, operator: 'Exists' }] } },
      status: { hard, used: Object.fromEntries(used) },
    },
    limitRange: { spec: { limits: limits.filter(Boolean) } },
  };
}

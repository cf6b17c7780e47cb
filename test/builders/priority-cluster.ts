// Seeded clusters that are nearly full of pods of many priorities, and workloads that have to preempt them.
import type { Dice } from './dice.js';

const HOST = 'kubernetes.io/hostname';
const ZONE = 'topology.kubernetes.io/zone';
const APPS = ['web', 'db', 'cache', 'batch', 'batch', 'batch'];
export const NAMESPACES = ['team-a', 'team-b'];
const LEVELS = 48;

const classOf = (name: string, value: number, rest: object = {}) => ({
  apiVersion: 'scheduling.k8s.io/v1',
  kind: 'PriorityClass',
  metadata: { name },
  value,
  ...rest,
});

/** A class of its own for each running pod leaves no tie for the pods' ages to break. */
export const PRIORITY_CLASSES = [
  ...Array.from({ length: LEVELS }, (_unused, level) => classOf(`level-${level}`, level - 5)),
  classOf('standard', 25, { globalDefault: true }),
  ...[10, 25, 35, 100].map((value) => classOf(`polite-${value}`, value, { preemptionPolicy: 'Never' })),
];

function term(dice: Dice, app: string, ...keys: string[]) {
  const labelSelector = { matchLabels: { app: dice.pick(app, dice.pick(...APPS)) } };
  const terms = [
    { topologyKey: dice.pick(...keys), labelSelector, namespaces: dice.maybe(50, () => NAMESPACES) },
  ];
  return { requiredDuringSchedulingIgnoredDuringExecution: terms };
}

function containers(dice: Dice, cpus: string[], portChance: number) {
  const requests = { cpu: dice.pick(...cpus), memory: dice.pick('256Mi', '1Gi', '2Gi') };
  const ports = dice.maybe(portChance, () => [{ containerPort: 80, hostPort: 80 }]);
  return [{ name: 'app', image: 'example.com/app:1', resources: { requests }, ports }];
}

function randomPod(dice: Dice, name: string, priorityClassName: string, antiAffinityChance: number) {
  const app = dice.pick(...APPS);
  const podAntiAffinity = dice.maybe(antiAffinityChance, () => term(dice, app, HOST, HOST, ZONE));
  return {
    kind: 'Pod',
    metadata: { name, namespace: dice.pick('team-a', ...NAMESPACES), labels: { app } },
    spec: {
      containers: containers(dice, ['250m', '500m', '1', '1500m', '2'], 12),
      priorityClassName,
      priority: PRIORITY_CLASSES.find(({ metadata }) => metadata.name === priorityClassName)!.value,
      terminationGracePeriodSeconds: 0,
      affinity: { podAntiAffinity },
    },
  };
}

export function priorityCluster(dice: Dice, prefix = 'node') {
  const nodes = dice.list(3, 6, (index) => {
    const name = `${prefix}-${index}`;
    const allocatable = {
      cpu: dice.pick('4', '6'),
      memory: dice.pick('6Gi', '16Gi'),
      pods: dice.pick('6', '20'),
    };
    return {
      kind: 'Node',
      metadata: {
        name,
        labels: { [HOST]: name, ...dice.maybe(92, () => ({ [ZONE]: dice.pick('a', 'b', 'c') })) },
      },
      status: { capacity: allocatable, allocatable, conditions: [{ type: 'Ready', status: 'True' }] },
    };
  });
  const levels = Array.from({ length: LEVELS }, (_unused, level) => level);
  const portsInUse = new Set<string>();
  const running = nodes.flatMap(({ metadata: { name: nodeName } }) =>
    dice.list(1, 5, (index) => {
      const [level] = levels.splice(dice.between(0, levels.length - 1), 1);
      const { metadata, spec, kind } = randomPod(dice, `${nodeName}-${index}`, `level-${level}`, 8);
      // A kubelet admits one pod with a host port. Given two, the scheduler frees the port when either goes.
      if (portsInUse.has(nodeName)) spec.containers[0]!.ports = undefined;
      if (spec.containers[0]!.ports) portsInUse.add(nodeName);
      const deletionTimestamp = dice.maybe(6, () => '2026-01-01T00:00:00Z');
      return { kind, metadata: { ...metadata, deletionTimestamp }, spec: { ...spec, nodeName } };
    }),
  );
  // They match no node and may not preempt, so a real scheduler leaves them nominated.
  const nominated = dice.list(0, 2, (index) => {
    const pod = randomPod(dice, `nominated-${index}`, `polite-${dice.pick(10, 25, 35, 100, 100)}`, 25);
    return {
      ...pod,
      spec: { ...pod.spec, nodeSelector: { pool: 'none' } },
      status: { nominatedNodeName: dice.pick(...nodes).metadata.name },
    };
  });
  return { nodes, running, nominated };
}

export function preemptingTemplate(dice: Dice, namespace = 'team-a') {
  const app = dice.pick('new', ...APPS.slice(0, 4));
  const spread = (topologyKey: string) => ({
    topologyKey,
    maxSkew: dice.pick(1, 1, 2),
    whenUnsatisfiable: 'DoNotSchedule',
    labelSelector: { matchLabels: { app: dice.pick(app, app, app, dice.pick(...APPS)) } },
  });
  return {
    metadata: { namespace, labels: { app } },
    spec: {
      containers: containers(dice, ['900m', '1500m', '2', '3'], 15),
      priorityClassName: dice.pick(
        undefined,
        'level-30',
        'level-47',
        'level-47',
        'polite-25',
        'system-node-critical',
      ),
      terminationGracePeriodSeconds: 0,
      topologySpreadConstraints: dice.maybe(25, () =>
        dice.pick([ZONE], [ZONE], [HOST], [ZONE, HOST]).map(spread),
      ),
      affinity: {
        podAffinity: dice.maybe(15, () => term(dice, dice.pick(...APPS), HOST, ZONE)),
        podAntiAffinity: dice.maybe(25, () => term(dice, app, HOST, HOST, ZONE)),
      },
    },
  };
}

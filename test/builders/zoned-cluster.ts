// Seeded clusters with zones, node pools and controllers, for the tests of scale-up and of losing nodes.
import type { Dice } from './dice.js';
import { node } from './objects.js';

export const [HOST, ZONE] = ['kubernetes.io/hostname', 'topology.kubernetes.io/zone'];
export const DEDICATED = { key: 'dedicated', value: 'big', effect: 'NoSchedule' };

const POOLS = { small: { cpu: '4', memory: '8Gi' }, big: { cpu: '8', memory: '32Gi' } };

export function poolNode(name: string, pool: keyof typeof POOLS, zone: string) {
  const labels = { [ZONE]: zone, pool, 'karpenter.sh/nodepool': pool };
  return node(name, { ...POOLS[pool], pods: '12' }, { labels, taints: pool === 'big' ? [DEDICATED] : [] });
}

export function randomZonedNodes(dice: Dice, suffix: string) {
  return [
    ...dice.list(3, 7, (index) => poolNode(`small-${index}-${suffix}`, 'small', 'abc'[index % 3]!)),
    ...dice.list(1, 3, (index) => poolNode(`big-${index}-${suffix}`, 'big', 'abc'[index % 3]!)),
  ];
}

/** A pod template with at most one rule between its own pods, or about those of `other`. */
export function randomPodTemplate(dice: Dice, app: string, other?: string) {
  const own = { labelSelector: { matchLabels: { app } } };
  const required = (term: object) => ({ requiredDuringSchedulingIgnoredDuringExecution: [term] });
  const spread = (topologyKey: string) => ({
    topologySpreadConstraints: [{ ...own, topologyKey, maxSkew: 1, whenUnsatisfiable: 'DoNotSchedule' }],
  });
  const others = { labelSelector: { matchLabels: { app: other ?? app } }, topologyKey: HOST };
  const rule = dice.pick<object>(
    {},
    {},
    {},
    {},
    spread(ZONE),
    spread(dice.pick(ZONE, HOST)),
    { affinity: { podAntiAffinity: required({ ...own, topologyKey: dice.pick(HOST, HOST, ZONE) }) } },
    dice.pick({}, { affinity: { podAntiAffinity: required(others) } }),
  );
  const where = dice.pick<object>(
    {},
    {},
    { nodeSelector: { [ZONE]: dice.pick('a', 'b') } },
    { nodeSelector: { pool: 'big' }, tolerations: [DEDICATED] },
    { tolerations: [DEDICATED] },
  );
  const requests = {
    cpu: dice.pick('250m', '500m', '1', '1500m', '3'),
    memory: dice.pick('256Mi', '1Gi', '3Gi'),
  };
  const ports = dice.maybe(10, () => [{ containerPort: 80, hostPort: dice.pick(8080, 8081) }]);
  const containers = [{ name: 'app', image: 'example.com/app:1', resources: { requests }, ports }];
  return { metadata: { labels: { app } }, spec: { containers, ...where, ...rule } };
}

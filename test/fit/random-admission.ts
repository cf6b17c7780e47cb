// Seeded RuntimeClasses, GPU taints and namespaces, and workloads that run into them.
import type { Dice } from '../builders/dice.js';
import { node } from '../builders/objects.js';

const GPU = 'nvidia.com/gpu';
const FPGA = 'example.com/fpga';
const POOLS = ['general', 'sandbox'];

export function randomNode(dice: Dice, name: string) {
  const device = dice.maybe(70, () => dice.pick(GPU, GPU, GPU, FPGA));
  const pool = dice.pick(...POOLS);
  const taints = [
    device &&
      dice.maybe(85, () => ({
        key: device,
        value: 'present',
        effect: dice.pick('NoSchedule', 'NoSchedule', 'NoSchedule', 'NoExecute'),
      })),
    pool === 'sandbox' && dice.maybe(50, () => ({ key: 'sandbox', value: 'true', effect: 'NoSchedule' })),
  ].filter((taint) => typeof taint === 'object');
  const resources = { cpu: dice.pick('2', '3920m', '6'), memory: dice.pick('3Gi', '8Gi'), pods: '8' };
  const labels = { pool, disk: dice.pick('ssd', 'hdd') };
  return node(name, { ...resources, ...(device && { [device]: dice.pick('2', '4') }) }, { labels, taints });
}

export function randomRuntimeClass(dice: Dice, name: string) {
  return {
    metadata: { name },
    handler: 'vm',
    overhead: dice.maybe(75, () => ({
      podFixed: { cpu: dice.pick('250m', '1'), memory: dice.maybe(50, () => '512Mi') },
    })),
    scheduling: dice.maybe(75, () => ({
      nodeSelector: dice.maybe(70, () => ({ pool: dice.pick(...POOLS) })),
      tolerations: dice.maybe(70, () => [
        dice.pick(
          { key: 'sandbox', operator: 'Exists' },
          { key: 'sandbox', value: 'true' },
          { key: GPU, operator: 'Exists' },
        ),
      ]),
    })),
  };
}

export function randomTemplate(
  dice: Dice,
  namespace: string,
  classes: ReturnType<typeof randomRuntimeClass>[],
) {
  const runtimeClass = dice.maybe(70, () => dice.pick(...classes));
  const container = (name: string) => {
    const amounts = { cpu: dice.pick('500m', '750m', '1'), memory: dice.pick('256Mi', '1Gi') };
    const device = dice.maybe(35, () => ({
      [dice.pick(GPU, GPU, GPU, GPU, FPGA)]: dice.pick('1', '1', '1', '0'),
    }));
    return { name, image: 'app', resources: { limits: { ...amounts, ...device } } };
  };
  const onSsd = { matchExpressions: [{ key: 'disk', operator: 'In', values: ['ssd'] }] };
  return {
    metadata: { namespace, labels: { app: 'web' } },
    spec: {
      containers: [container('app')],
      initContainers: dice.maybe(20, () => [container('init')]),
      runtimeClassName: dice.maybe(7, () => 'absent') ?? runtimeClass?.metadata.name,
      overhead: dice.maybe(10, () =>
        dice.pick<object | undefined>(runtimeClass?.overhead?.podFixed, { cpu: '1000m' }),
      ),
      nodeSelector: dice.maybe(15, () => ({ pool: dice.pick(...POOLS) })),
      affinity: dice.maybe(15, () => ({
        nodeAffinity: { requiredDuringSchedulingIgnoredDuringExecution: { nodeSelectorTerms: [onSsd] } },
      })),
    },
  };
}

/** A quota that a few replicas use up, so that their overhead decides the count. */
export function randomQuota(dice: Dice) {
  const hard = { [dice.pick('requests.cpu', 'limits.cpu')]: dice.pick('3', '5'), 'requests.memory': '4Gi' };
  const used = Object.fromEntries(Object.keys(hard).map((key) => [key, '0']));
  return { limitRange: { spec: { limits: [] } }, quota: { spec: { hard }, status: { hard, used } } };
}

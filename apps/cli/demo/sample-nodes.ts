import type { HyperNode, Node, Taint } from '#domain/kubernetes/objects.js';
import type { Blueprint, Pool } from './blueprints.js';

export const GPU = 'nvidia.com/gpu';
export const GPU_TAINT = { key: GPU, value: 'present', effect: 'NoSchedule' };
const ZONE = 'topology.kubernetes.io/zone';
const RACK = 'topology.example.com/rack';
const NODES_PER_RACK = 8;

/** What is left after the kubelet's reservations. */
export function allocatableOf({ cores, memoryGi, gpu }: Pool): {
  milliCpu: number;
  memoryMi: number;
  gpus: number;
} {
  return { milliCpu: cores * 990 - 60, memoryMi: memoryGi * 990 - 800, gpus: gpu?.count ?? 0 };
}

export function sampleNodes(blueprint: Blueprint, pool: Pool): Node[] {
  const { region } = blueprint.labels;
  const { milliCpu, memoryMi } = allocatableOf(pool);
  const shared = {
    pods: '110',
    'ephemeral-storage': '200Gi',
    ...(pool.gpu && { [GPU]: String(pool.gpu.count) }),
  };
  return Array.from({ length: pool.size }, (_, index) => {
    const zone = 'abc'[index % blueprint.zones]!;
    const rack = Math.floor(index / blueprint.zones / NODES_PER_RACK) + 1;
    const name = `${pool.name}-${zone}-${String(index + 1).padStart(3, '0')}`;
    const repairing = blueprint.underRepair && pool === blueprint.pools[0];
    const [down, cordoned] = [repairing && index === 0, repairing && index === 1];
    const taints: Taint[] = [
      ...(pool.gpu ? [GPU_TAINT] : []),
      ...(down ? [{ key: 'node.kubernetes.io/not-ready', effect: 'NoSchedule' }] : []),
      ...(cordoned ? [{ key: 'node.kubernetes.io/unschedulable', effect: 'NoSchedule' }] : []),
    ];
    const labels = {
      'kubernetes.io/hostname': name,
      'kubernetes.io/os': 'linux',
      'kubernetes.io/arch': 'amd64',
      'node.kubernetes.io/instance-type': `${pool.name}-${pool.cores}`,
      'topology.kubernetes.io/region': region,
      [ZONE]: `${region}-${zone}`,
      [RACK]: `${pool.name}-${zone}${rack}`,
      pool: pool.name,
      ...(blueprint.autoscaler === 'karpenter' && { 'karpenter.sh/nodepool': pool.name }),
      ...(pool.gpu && { 'nvidia.com/gpu.product': pool.gpu.product }),
    };
    return {
      metadata: { name, labels },
      spec: { unschedulable: cordoned, taints },
      status: {
        capacity: { cpu: String(pool.cores), memory: `${pool.memoryGi}Gi`, ...shared },
        allocatable: { cpu: `${milliCpu}m`, memory: `${memoryMi}Mi`, ...shared },
        conditions: [{ type: 'Ready', status: down ? 'False' : 'True' }],
      },
    };
  });
}

/** Racks at tier 1, and the zones that hold them at tier 2. */
export function sampleHyperNodes(nodes: Node[]): HyperNode[] {
  const racks = [...new Map(nodes.map(({ metadata: { labels = {} } }) => [labels[RACK]!, labels[ZONE]!]))];
  return [
    ...racks.map(([rack]) => ({
      metadata: { name: `rack-${rack}` },
      spec: {
        tier: 1,
        members: [{ type: 'Node', selector: { labelMatch: { matchLabels: { [RACK]: rack } } } }],
      },
    })),
    ...[...new Set(racks.map(([, zone]) => zone))].map((name) => ({
      metadata: { name },
      spec: {
        tier: 2,
        members: racks
          .filter(([, zone]) => zone === name)
          .map(([rack]) => ({ type: 'HyperNode', selector: { exactMatch: { name: `rack-${rack}` } } })),
      },
    })),
  ];
}

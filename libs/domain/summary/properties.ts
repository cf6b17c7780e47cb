import type { Aspect, Summary } from './summary.js';

export const NODE_COUNT = 'kubernetes-fleet.io/node-count';
export const KUBERNETES_VERSION = 'k8s.io/k8s-version';
export const RESOURCE_PREFIX = 'resources.kubernetes-fleet.io/';

interface BuiltInProperty {
  name: string;
  /** What it takes its age from. */
  aspect: Aspect;
  read: (summary: Summary) => string | number | undefined;
}

export const BUILT_IN_PROPERTIES: readonly BuiltInProperty[] = [
  { name: NODE_COUNT, aspect: 'nodes', read: ({ nodeCounts }) => nodeCounts?.all },
  { name: 'fleetgauge/ready-node-count', aspect: 'nodes', read: ({ nodeCounts }) => nodeCounts?.ready },
  { name: 'fleetgauge/virtual-node-count', aspect: 'nodes', read: ({ nodeCounts }) => nodeCounts?.virtual },
  ...['cpu', 'memory'].flatMap((resource) =>
    (['total', 'allocatable', 'available', 'schedulable'] as const).map((figure): BuiltInProperty => ({
      name: `${figure === 'schedulable' ? 'fleetgauge/' : RESOURCE_PREFIX}${figure}-${resource}`,
      aspect: 'table',
      read: ({ resources }) => resources?.[resource]?.[figure],
    })),
  ),
  { name: KUBERNETES_VERSION, aspect: 'version', read: ({ kubernetesVersion }) => kubernetesVersion },
];

/** Names that the hub fills in, now or later, and an admin therefore may not set. */
export function isReservedProperty(name: string): boolean {
  return (
    name.startsWith(RESOURCE_PREFIX) ||
    name.startsWith('fleetgauge/') ||
    BUILT_IN_PROPERTIES.some((property) => property.name === name)
  );
}

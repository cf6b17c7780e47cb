import type { WorkloadTemplate } from './pod-template.js';

export interface TemplateVolume {
  name: string;
  /** The volume's other keys, such as `emptyDir`. */
  sources: string[];
}

/** Volume sources that no scheduler plugin looks at. */
const NODE_LOCAL = new Set([
  'configMap',
  'downwardAPI',
  'emptyDir',
  'gitRepo',
  'hostPath',
  'image',
  'nfs',
  'projected',
  'secret',
]);

/** The volumes that bear on scheduling. */
export function volumesOf({ spec: { volumes = [] } }: WorkloadTemplate): TemplateVolume[] {
  return volumes.filter(({ sources }) => sources.some((source) => !NODE_LOCAL.has(source)));
}

export function unmodelledVolumes(template: WorkloadTemplate): string[] {
  return volumesOf(template).map(
    ({ name, sources }) => `volume ${name} (${sources.join()}): its topology, capacity and attach limits`,
  );
}

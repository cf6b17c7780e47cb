import type { ClusterContents } from '../../cluster/cluster-contents.js';
import { OPTIONAL_SECTIONS } from '../../snapshot/sections.js';
import type { PodSet } from '../../workload/pod-set.js';
import type { AdmissionStep, Admitted } from './admitted.js';
import type { ClusterObjects } from './cluster-objects.js';
import { deviceClaims } from './devices.js';
import { extendedResourceToleration } from './extended-resource-toleration.js';
import { namespaceLifecycle } from './namespace-lifecycle.js';
import { limitRanges } from './namespace-rules.js';
import { priority } from './priority.js';
import { runtimeClass } from './runtime-class.js';
import { unlistedResources } from './unlisted-resources.js';
import { volumeClaims } from './volumes.js';

/** In the order of the API server's admission plugins. */
const STEPS: readonly AdmissionStep[] = [
  namespaceLifecycle,
  limitRanges,
  priority,
  extendedResourceToleration,
  runtimeClass,
  volumeClaims,
  deviceClaims,
  unlistedResources,
];

/** Quota is charged after admission, and the others have no part in it. */
const NOT_READ_BY_STEPS: readonly string[] = [
  'resourceQuotas',
  'apiEnablements',
  'hyperNodes',
  'nodePools',
  'autoscalerStatus',
];
const READ_BY_STEPS = OPTIONAL_SECTIONS.filter((name) => !NOT_READ_BY_STEPS.includes(name));

export function admit(podSet: PodSet, objects: ClusterObjects): Admitted {
  let admitted: Admitted = { podSet, resources: podSet.resources };
  for (const step of STEPS) admitted = step(admitted, objects);
  return admitted;
}

/** While these stay the same, so does what `admit` gives. */
export function admissionInputs(contents: ClusterContents): unknown[] {
  const inputs: unknown[] = [contents.extendedResourceToleration];
  for (const name of READ_BY_STEPS) inputs.push(contents[name]?.value, contents[name]?.value.version);
  return inputs;
}

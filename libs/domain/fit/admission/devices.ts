import { ClaimPlanner } from '../../devices/claim-planner.js';
import { DeviceIndex } from '../../devices/device-index.js';
import { DevicePlan, type SharedClaim } from '../../devices/device-plan.js';
import type { ClaimSpec, ExactRequest } from '../../kubernetes/device-objects.js';
import type { PodResourceClaim } from '../../workload/device-claims.js';
import type { PodSet } from '../../workload/pod-set.js';
import { type AdmissionStep, type Admitted, refused } from './admitted.js';
import type { ClusterObjects } from './cluster-objects.js';
import { DRA_VERSION, servedDraVersions } from './device-api.js';
import { chargesOf, noteOneOffCharges } from './device-quota.js';
import { type BackedResource, backedResourcesOf, planExtended } from './extended-resources.js';

const MAX_SHARED_SLICES_TIMES_NODES = 10_000_000;

/** What one of a pod's claims comes to in a cluster. It has no `spec` if there is nothing to allocate. */
export interface ResolvedClaim {
  title: string;
  spec?: ClaimSpec;
  shared?: SharedClaim;
  /** Whether it has yet to be created. */
  isNew?: boolean;
  /** Why no pod that has it is bound. */
  fault?: string;
}

/** It comes after the API server's own steps, since it takes the resources that stand for devices out of the pod's requests. */
export const deviceClaims: AdmissionStep = (admitted, objects) => {
  const { podSet } = admitted;
  const backed = backedResourcesOf(admitted, objects);
  if (podSet.deviceClaims.length === 0 && backed.length === 0) return admitted;

  const served = servedDraVersions(objects.contents);
  if (served && !served.includes(DRA_VERSION)) {
    objects.notEvaluated.add(`devices: the cluster does not serve ${DRA_VERSION}`);
    return served.length > 0
      ? uncounted(admitted, objects)
      : refused(admitted, 'the cluster has no Dynamic Resource Allocation');
  }
  const classes = objects.read('deviceClasses');
  const claims = podSet.deviceClaims.map((claim) => resolve(claim, podSet, objects));
  const requests = claims.flatMap(({ spec }) => requestsIn(spec));
  const missing = classes && requests.find(({ deviceClassName = '' }) => !classes.get(deviceClassName));
  const fault =
    claims.find((claim) => claim.fault)?.fault ??
    (missing && `DeviceClass ${missing.deviceClassName} does not exist`);
  if (fault) return refused(admitted, fault);

  if (requests.some(({ adminAccess }) => adminAccess))
    objects.notEvaluated.add(
      `adminAccess: namespace ${podSet.namespace} needs the label resource.kubernetes.io/admin-access`,
    );
  if (podSet.bypassesScheduler)
    objects.notEvaluated.add('nodeName: only kube-scheduler allocates devices, so the pod may never start');
  noteOneOffCharges(claims, podSet, objects);
  return planned({ ...admitted, deviceCharges: chargesOf(claims, backed) }, claims, backed, objects);
};

function planned(
  admitted: Admitted,
  claims: ResolvedClaim[],
  backed: BackedResource[],
  objects: ClusterObjects,
): Admitted {
  const { podSet, resources } = admitted;
  const [classes, slices] = [objects.peek('deviceClasses'), objects.read('resourceSlices')];
  if (!classes || !slices) return uncounted(admitted, objects);
  const index = DeviceIndex.of(slices);
  if (index.sharedGroups * (objects.contents.state?.value.nodes.size ?? 0) > MAX_SHARED_SLICES_TIMES_NODES) {
    objects.notEvaluated.add('devices: too many ResourceSlices are for more than one node');
    return uncounted(admitted, objects);
  }
  const planner = new ClaimPlanner(index, classes, objects.notEvaluated);
  const devices = new DevicePlan(
    index,
    index.allocatedBy(objects.read('resourceClaims')),
    // A pod may name one claim twice.
    claims
      .filter(
        ({ spec, shared }, at) =>
          spec && (!shared || claims.findIndex((each) => each.shared?.key === shared.key) === at),
      )
      .map(({ title, spec, shared }) => ({ ...planner.claim(title, spec!), sharedAs: shared?.key })),
    claims.flatMap(({ shared }) => shared ?? []),
    backed.map((resource) => planExtended(resource, planner)),
    podSet.key,
  );
  const requests = new Map(
    [...resources.requests].filter(([name]) => !backed.some((each) => each.name === name)),
  );
  return { ...admitted, devices, resources: { ...resources, requests } };
}

/** The count then assumes that the devices are there. */
function uncounted(admitted: Admitted, { notEvaluated }: ClusterObjects): Admitted {
  for (const { name } of admitted.podSet.deviceClaims) notEvaluated.add(uncountedNote(name));
  return admitted;
}

const uncountedNote = (name: string): string => `resourceClaims: the devices of DRA claim ${name}`;

function requestsIn(spec: ClaimSpec | undefined): ExactRequest[] {
  return (spec?.devices?.requests ?? []).flatMap(
    ({ exactly, firstAvailable = [] }) => exactly ?? firstAvailable,
  );
}

/** A given template replaces the cluster's. A claim that exists cannot be changed, so there the cluster's counts. */
function resolve(claim: PodResourceClaim, { namespace }: PodSet, objects: ClusterObjects): ResolvedClaim {
  const { name, resourceClaimName, resourceClaimTemplateName, given } = claim;
  const title = `claim ${name}`;
  const notFound = (list: unknown, what: string): ResolvedClaim => {
    if (list) return { title, fault: `${what} is neither given nor in namespace ${namespace}` };
    objects.notEvaluated.add(uncountedNote(name));
    return { title };
  };
  if (!resourceClaimName === !resourceClaimTemplateName) {
    objects.notEvaluated.add(uncountedNote(name));
    return { title, fault: `${title} needs either resourceClaimName or resourceClaimTemplateName` };
  }

  if (resourceClaimTemplateName) {
    if (given) return { title, spec: given, isNew: true };
    const templates = objects.read('resourceClaimTemplates');
    const template = templates?.get(`${namespace}/${resourceClaimTemplateName}`);
    if (!template) return notFound(templates, `ResourceClaimTemplate ${resourceClaimTemplateName}`);
    return { title, spec: template.spec?.spec ?? {}, isNew: true };
  }

  const [claims, key] = [objects.read('resourceClaims'), `${namespace}/${resourceClaimName}`];
  const existing = claims?.get(key);
  if (!existing && given) return { title, spec: given, isNew: true, shared: { key, consumers: 0 } };
  if (!existing) return notFound(claims, `ResourceClaim ${resourceClaimName}`);
  if (existing.metadata.deletionTimestamp)
    return { title, fault: `ResourceClaim ${resourceClaimName} is being deleted` };
  const { allocation, reservedFor = [] } = existing.status ?? {};
  return {
    title,
    spec: allocation ? undefined : (existing.spec ?? {}),
    shared: { key, consumers: reservedFor.length, allocation },
  };
}

import { z } from 'zod';
import { policySchema } from '#contracts/placement-policy.js';
import type { PlacementRequest } from '#contracts/placement.js';
import { describeFieldErrors, fieldErrors } from '#contracts/problem.js';
import { findWorkload } from '#contracts/workload.js';
import { isRecord } from './fragment.js';
import { fileLabel, type Manifest, readManifests } from './read.js';
import { workloadAmong } from './workload.js';

const KINDS: unknown[] = ['ClusterResourcePlacement', 'ResourcePlacement'];

const bare = z.object({ policy: policySchema });
const whole = z.object({ spec: bare });

/**
 * Finds a policy, a workload or both in the files. A document with `policy` and no kind is a request as the API
 * takes it. Other documents are not sent to the hub.
 */
export async function readPlacementRequest(files: string[]): Promise<PlacementRequest> {
  const found = await readManifests(files);
  const where = files.map(fileLabel).join(', ');
  const [first, ...others] = found.filter(
    ({ manifest }) => KINDS.includes(manifest.kind) || isRequest(manifest),
  );
  const workloads = found.filter(({ manifest }) => holdsTemplate(manifest));
  if (others.length > 0) throw new Error(`${where}: ${others.length + 1} placements: give one at a time`);
  if (!first && workloads.length === 0) {
    throw new Error(`${where}: expected a ClusterResourcePlacement, a document with "policy", or a workload`);
  }
  // Without this, a policy in a document that was not recognised would widen to the whole fleet.
  const stray = found.find(
    (each) => each !== first && !workloads.includes(each) && resemblesPolicy(each.manifest),
  );
  if (stray) {
    throw new Error(
      `${stray.file}: a policy belongs under "policy", or in a ClusterResourcePlacement's spec`,
    );
  }

  const request = first ? requestIn(first.file, first.manifest) : {};
  return workloads.length > 0 ? { ...request, workload: workloadAmong(workloads, files) } : request;
}

/** The number of pods that a manifest asks to run at once, if it says. */
export function replicasOf(workload: object | undefined): PlacementRequest['replicas'] {
  type Spec = { replicas?: number; parallelism?: number; jobTemplate?: { spec?: Spec } };
  const spec = (workload as { spec?: Spec } | undefined)?.spec;
  return spec?.replicas ?? (spec?.jobTemplate?.spec ?? spec)?.parallelism;
}

function isRequest(manifest: Manifest): boolean {
  return manifest.kind === undefined && 'policy' in manifest;
}

function resemblesPolicy({ kind, spec }: Manifest): boolean {
  return kind === undefined || (isRecord(spec) && 'resourceSelectors' in spec);
}

function holdsTemplate(manifest: Manifest): boolean {
  try {
    return Boolean(findWorkload(manifest));
  } catch {
    return false;
  }
}

function requestIn(file: string, manifest: Manifest): PlacementRequest {
  const { error } = (isRequest(manifest) ? bare : whole).safeParse(manifest);
  if (error) throw new Error(`${file}: ${describeFieldErrors(fieldErrors(error))}`);
  return isRequest(manifest) ? manifest : { policy: (manifest.spec as PlacementRequest).policy };
}

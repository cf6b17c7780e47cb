import { z } from 'zod';
import { policySchema } from '#contracts/placement-policy.js';
import type { PlacementRequest } from '#contracts/placement.js';
import { describeFieldErrors, fieldErrors } from '#contracts/problem.js';
import { workloadSchema } from '#contracts/workload.js';
import { isGang } from '#domain/placement/gangs.js';
import { leftOutWarning } from '#domain/workload/manifest/choose.js';
import type { ManifestDocument } from '#domain/workload/manifest/documents.js';
import { boundedWarnings } from '#domain/workload/written-workload.js';
import { fileLabel, type Manifest, readManifests } from './read.js';
import { ManifestFiles } from './workload.js';

const KINDS: unknown[] = ['ClusterResourcePlacement', 'ResourcePlacement'];

const bare = z.object({ policy: policySchema });
const whole = z.object({ spec: bare });

/**
 * Finds a policy, a workload or both in the files. A document with `policy` and no kind is a request as the API
 * takes it. Other documents are not sent to the hub.
 */
export async function readPlacementRequest(
  files: string[],
  picks?: string[],
  flags: Pick<PlacementRequest, 'replicas' | 'copies' | 'current' | 'topologyKey'> = {},
): Promise<{ request: PlacementRequest; warnings: string[] }> {
  const found = await readManifests(files);
  const where = files.map(fileLabel).join(', ');
  const [first, ...others] = found.filter(
    ({ manifest }) => KINDS.includes(manifest.kind) || isRequest(manifest),
  );
  if (others.length > 0) throw new Error(`${where}: ${others.length + 1} placements: give one at a time`);

  const rest = new ManifestFiles(
    found.filter((each) => each !== first),
    files,
  );
  const { workloads, unread } = rest.survey;
  refuseOtherPolicies(rest);
  if (!first && workloads.length + unread.length === 0) {
    throw new Error(`${where}: expected a ClusterResourcePlacement, a document with "policy", or a workload`);
  }
  refuseStrayPolicy(rest);

  const request = first ? requestIn(first.file, first.manifest) : {};
  // To go on without a workload that cannot be read would pick clusters where it has no room.
  const hasWorkload = workloads.length > 0 || unread.some(({ holds }) => holds === 'workload');
  const { workload, warnings } =
    !first || picks || hasWorkload
      ? rest.workload(picks)
      : { workload: request.workload, warnings: boundedWarnings(unread.map(leftOutWarning)) };
  if (request.workload && workload !== request.workload) {
    warnings.push(`the workload in ${first?.file}'s request is left out for the one beside it`);
  }
  return { request: { ...statedCount(workload, { ...request, ...flags }), ...request, workload }, warnings };
}

/** Without a stated count nothing is divided, and every cluster with room for one pod can be picked. */
function statedCount(
  workload: object | undefined,
  { replicas, copies, current, topologyKey }: PlacementRequest,
): Pick<PlacementRequest, 'replicas' | 'copies'> {
  const { data } = workloadSchema.safeParse(workload);
  if (data?.countSource !== 'stated' || (replicas ?? copies ?? undefined) !== undefined) return {};
  if (isGang({ workload: data, topologyKey: topologyKey ?? undefined })) return {};
  const { count } = data.podSets[0]!;
  return data.cohesion === 'gang' && !current && count > 0 ? { copies: 1 } : { replicas: count };
}

function isRequest(manifest: Manifest): boolean {
  return manifest.kind === undefined && 'policy' in manifest;
}

function refuseOtherPolicies(files: ManifestFiles): void {
  const other = files.survey.unread.find(({ holds }) => holds === 'policy');
  if (!other) return;
  const { document, cause } = other;
  throw new Error(
    `${files.fileOf(document)}: ${cause} that cannot be read: write it as a KubeFleet ClusterResourcePlacement`,
  );
}

/** A policy in a document that was not recognised would widen to the whole fleet. */
function refuseStrayPolicy(files: ManifestFiles): void {
  const workloads = new Set(files.survey.workloads.map(({ document }) => document));
  const resemblesPolicy = ({ kind, root }: ManifestDocument): boolean =>
    kind === undefined || root.at('spec').has('resourceSelectors');
  const stray = files.survey.documents.find((each) => !workloads.has(each) && resemblesPolicy(each));
  if (!stray) return;
  throw new Error(
    `${files.fileOf(stray)}: a policy belongs under "policy", or in a ClusterResourcePlacement's spec`,
  );
}

function requestIn(file: string, manifest: Manifest): PlacementRequest {
  const { error } = (isRequest(manifest) ? bare : whole).safeParse(manifest);
  if (error) throw new Error(`${file}: ${describeFieldErrors(fieldErrors(error))}`);
  return isRequest(manifest) ? manifest : { policy: (manifest.spec as PlacementRequest).policy };
}

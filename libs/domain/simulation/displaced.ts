// The pods of the nodes that are lost, and what becomes of each.
import type { PodInfo } from '../cluster/pod-info.js';
import { isPerNode } from '../cluster/pod-owner.js';
import type { ClusterObjects } from '../fit/admission/cluster-objects.js';
import type { PodSetRequest } from '../fit/filters/filter.js';
import { byUrgency } from '../fit/pod-request.js';
import { claimOf, reachOf, requestWithVolumes, volumeBoundTo } from '../fit/pod-volumes-request.js';
import { INLINE_DISK } from '../kubernetes/pod-claims.js';
import { getOrCreate } from '../lookup.js';
import { WorkloadTally } from '../pending/workload-tally.js';
import type { Steps } from '../steps.js';
import type { TemplateVolume } from '../workload/volumes.js';
import type { FrozenCluster } from './frozen-cluster.js';

/** Identical pods that their controller makes again, and whose volumes the same nodes reach. */
export class Displaced {
  count = 0;
  /** How many of them have found no node. */
  missing = 0;
  private made?: PodSetRequest;

  /** `claims` are those of one of the pods. */
  constructor(
    readonly pod: PodInfo,
    readonly claims: readonly string[],
    private readonly objects: ClusterObjects,
  ) {}

  get request(): PodSetRequest {
    return (this.made ??= this.admit());
  }

  private admit(): PodSetRequest {
    const { pod, claims, objects } = this;
    return requestWithVolumes(
      pod,
      claims.flatMap((name) => volumeOf(pod, name, objects) ?? []),
      objects,
    );
  }
}

export interface Casualties {
  /** In the order of binding. */
  displaced: Displaced[];
  withoutController: WorkloadTally;
}

export function* podsOfLostNodes(
  { state, podsOn }: FrozenCluster,
  slots: Int32Array,
  objects: ClusterObjects,
): Steps<Casualties> {
  const withoutController = new WorkloadTally();
  const displaced: Displaced[] = [];
  const [plain, withClaims] = [new Map<PodInfo, Displaced>(), new Map<PodInfo, Map<string, Displaced>>()];
  const made = (pod: PodInfo, claims: readonly string[]): Displaced =>
    displaced[displaced.push(new Displaced(pod, claims, objects)) - 1]!;
  for (const slot of slots) {
    for (const { pod, count } of podsOn[slot]!) {
      if (pod.terminating || isPerNode(pod)) continue;
      if (!pod.owner) {
        withoutController.add(pod, count);
        continue;
      }
      const uses = state.pods.claims.of(pod, slot)?.claims ?? [];
      for (const claims of uses) {
        const alike = getOrCreate(withClaims, pod, () => new Map<string, Displaced>());
        getOrCreate(alike, keyOf(pod, claims, objects), () => made(pod, claims)).count++;
      }
      if (count > uses.length) getOrCreate(plain, pod, () => made(pod, [])).count += count - uses.length;
    }
    yield;
  }
  for (const each of displaced) each.missing = each.count;
  return { displaced: yield* inOrderOfBinding(displaced), withoutController };
}

/** Sorts by halves, so that no one step is long. */
function* inOrderOfBinding(all: Displaced[]): Steps<Displaced[]> {
  const middle = all.length >> 1;
  const halves =
    middle < 2000
      ? all
      : (yield* inOrderOfBinding(all.slice(0, middle))).concat(yield* inOrderOfBinding(all.slice(middle)));
  yield;
  return halves.sort((a, b) => byUrgency(a.pod, b.pod));
}

/** Equal for claims that limit their pods alike. */
function keyOf(pod: PodInfo, claims: readonly string[], objects: ClusterObjects): string {
  return JSON.stringify(
    claims.map((name) => {
      const claim = claimOf(pod, name, objects);
      if (claim?.metadata.ownerReferences) return { ...claim.spec, volumeName: undefined };
      const volume = volumeBoundTo(claim, objects);
      return volume ? reachOf(volume) : claim && name;
    }),
  );
}

/** The claim of an ephemeral volume goes with its pod, and the next pod gets a new one. */
function volumeOf(pod: PodInfo, name: string, objects: ClusterObjects): TemplateVolume | undefined {
  if (name.startsWith(INLINE_DISK))
    return void objects.notEvaluated.add('which nodes reach the disks that pods name without a claim');
  const claim = claimOf(pod, name, objects);
  if (!claim?.metadata.ownerReferences) return { name, sources: [], claimName: name };
  return { name, sources: [], claim: { ...claim.spec, volumeName: undefined } };
}

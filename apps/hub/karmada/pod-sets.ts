// From what Karmada says of a replica to the pod sets that fit counts.
import { LRUCache } from 'lru-cache';
import { z } from 'zod';
import { describeFieldErrors, fieldErrors } from '#contracts/problem.js';
import { namespaceName, templateSpec } from '#contracts/workload-template.js';
import { InvalidInput } from '#domain/invalid-input.js';
import { getOrCreate } from '#domain/lookup.js';
import { canonicalJson } from '#domain/ordering.js';
import type { ReservedPods } from '#domain/reservations/reserved-pods.js';
import type { Steps } from '#domain/steps.js';
import { type PodSet, preparePodSet } from '#domain/workload/pod-set.js';
import type { Assumed, Replica } from './messages.js';

const templateSchema = z.object({ namespace: namespaceName.optional(), spec: templateSpec });

/** One decision asks about the same replica for every cluster, and the next ones repeat it as assumed. */
export class PodSets {
  private readonly known = new LRUCache<string, PodSet>({
    max: 2000,
    maxSize: 4 * 1024 * 1024,
    sizeCalculation: (_podSet, key) => key.length,
  });

  /** Of one replica. */
  of(replica: Replica = {}, namespace?: string): PodSet {
    const written = { namespace: namespace || undefined, spec: specOf(replica) };
    return getOrCreate<string, PodSet>(this.known, canonicalJson(written), () => {
      const { data, error } = templateSchema.safeParse(written);
      if (error) throw new InvalidInput(describeFieldErrors(fieldErrors(error)));
      // Karmada creates the namespace in a member that lacks it.
      const namespaces = data.namespace ? [{ metadata: { name: data.namespace } }] : [];
      return preparePodSet({ ...data, namespaces, isSummed: true });
    });
  }

  /** These differ between clusters, so one that cannot be read must not fail the call. It is counted in `unread`. */
  *assumed(workloads: readonly Assumed[] = []): Steps<{ pods: ReservedPods[]; unread: number }> {
    const counts = new Map<PodSet, number>();
    let unread = 0;
    for (const { namespace, components = [] } of workloads) {
      for (const { replica, count = 0 } of components) {
        if (count <= 0) continue;
        try {
          const podSet = this.of(replica, namespace);
          counts.set(podSet, (counts.get(podSet) ?? 0) + count);
        } catch (error) {
          if (!(error instanceof InvalidInput)) throw error;
          unread++;
        }
        yield;
      }
    }
    return { pods: Array.from(counts, ([podSet, count]) => ({ podSet, count, mayNotFit: true })), unread };
  }
}

/** Karmada 1.18 sends both the old and the new form of a field. */
function specOf({ nodeClaim = {}, oldRequests, newRequests, priorityClassName }: Replica): object {
  const quantities = Object.entries(newRequests ?? oldRequests ?? {});
  const requests = Object.fromEntries(quantities.map(([name, { text = '0' }]) => [name, text]));
  const required = nodeClaim.newAffinity ?? nodeClaim.oldAffinity;
  return {
    // It sends no limits. The real ones are at least the requests, and a GPU's is just that.
    containers: [{ resources: { requests, limits: requests } }],
    nodeSelector: nodeClaim.nodeSelector,
    affinity: required && { nodeAffinity: { requiredDuringSchedulingIgnoredDuringExecution: required } },
    tolerations: nodeClaim.newTolerations ?? nodeClaim.oldTolerations,
    priorityClassName,
  };
}

import type { PodInfo } from '../cluster/pod-info.js';
import { workloadNameOf } from '../cluster/pod-owner.js';
import { MAX_REASONS } from '../fit/reasons.js';
import type { ResourceList } from '../kubernetes/objects.js';
import { addAmounts, type Amounts, formatAmounts } from '../kubernetes/pod-requests.js';
import { getOrCreate } from '../lookup.js';
import { compareText } from '../ordering.js';

export const MAX_WORKLOADS = 1000;
/** In place of the namespace, for all the pods past the limit. */
const OTHERS = '<other>';
/** Unlike pods of one workload seldom differ in their reasons, which may be costly to find. */
const MAX_EXPLAINED = 3;

/** Some pods of one workload. */
export interface WorkloadPods {
  namespace: string;
  workload?: string;
  pods: number;
  /** Of them all together. */
  requests: ResourceList;
  reasons: string[];
}

interface Entry extends Omit<WorkloadPods, 'requests' | 'reasons'> {
  requests: Amounts;
  reasons: Set<string>;
  explained: number;
}

/** Adds up pods by namespace and workload. */
export class WorkloadTally {
  private readonly entries = new Map<string, Entry>();

  add(pod: PodInfo, count: number, reasonsOf: () => readonly string[] = () => []): void {
    const [{ namespace }, workload] = [pod, workloadNameOf(pod)];
    const key = `${namespace} ${workload ?? ''}`;
    const isListed = this.entries.size < MAX_WORKLOADS || this.entries.has(key);
    const entry = getOrCreate(this.entries, isListed ? key : OTHERS, (): Entry => {
      const name = isListed ? { namespace, workload } : { namespace: OTHERS };
      return { ...name, pods: 0, requests: new Map(), reasons: new Set(), explained: 0 };
    });
    entry.pods += count;
    addAmounts(entry.requests, pod.requests, count);
    if (entry.explained++ < MAX_EXPLAINED) for (const reason of reasonsOf()) entry.reasons.add(reason);
  }

  /** Those with the most pods first. */
  list(): WorkloadPods[] {
    return [...this.entries]
      .sort(([aKey, a], [bKey, b]) => b.pods - a.pods || compareText(aKey, bKey))
      .map(([, { namespace, workload, pods, requests, reasons }]) => ({
        namespace,
        workload,
        pods,
        requests: formatAmounts(requests),
        reasons: [...reasons].slice(0, MAX_REASONS),
      }));
  }
}

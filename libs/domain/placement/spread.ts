import { own } from '../lookup.js';
import type { Candidate } from '../selection/candidate.js';
import type { ClusterSpread } from './policy.js';

/** What breaking a ScheduleAnyway constraint costs, as in KubeFleet. A change in skew costs only 1. */
const VIOLATION_PENALTY = 1000;

/** One topology spread constraint, while clusters are picked one at a time. */
export class Spread {
  /** How many clusters have been picked in each domain. */
  private readonly picks = new Map<string | undefined, number>();
  /** The lowest and the highest of those counts, and how many domains have the lowest. */
  private least = 0;
  private most = 0;
  private domainsAtLeast: number;

  /** Each value that the topology key has among `clusters` is one domain. */
  constructor(
    private readonly constraint: ClusterSpread,
    clusters: readonly Candidate[],
  ) {
    for (const cluster of clusters) this.picks.set(this.domainOf(cluster), 0);
    this.picks.delete(undefined);
    this.domainsAtLeast = this.picks.size;
  }

  /** What picking the cluster next is worth. -Infinity if that is forbidden. */
  score(cluster: Candidate): number {
    const count = this.picks.get(this.domainOf(cluster));
    if (count === undefined || this.picks.size < 2) return 0;
    const evens = count === this.least && this.domainsAtLeast === 1;
    const change = count === this.most ? 1 : evens ? -1 : 0;
    if (this.most - this.least + change <= this.constraint.maxSkew) return -change;
    return this.constraint.whenUnsatisfiable === 'DoNotSchedule' ? -Infinity : -VIOLATION_PENALTY;
  }

  pick(cluster: Candidate): void {
    const domain = this.domainOf(cluster);
    const count = this.picks.get(domain);
    if (count === undefined) return;
    this.picks.set(domain, count + 1);
    this.most = Math.max(this.most, count + 1);
    if (count > this.least || --this.domainsAtLeast > 0) return;
    this.least++;
    this.domainsAtLeast = [...this.picks.values()].filter((each) => each === this.least).length;
  }

  /** Why the cluster cannot be picked next, if it cannot. */
  objection(cluster: Candidate): string | undefined {
    if (this.score(cluster) > -Infinity) return undefined;
    const { topologyKey, maxSkew } = this.constraint;
    return `one more cluster with ${topologyKey}=${this.domainOf(cluster)} would exceed maxSkew ${maxSkew}`;
  }

  private domainOf({ labels }: Candidate): string | undefined {
    return own(labels, this.constraint.topologyKey);
  }
}

import { isDeepStrictEqual } from 'node:util';
import type { Cluster } from '#contracts/cluster.js';
import { getOrCreate } from '#domain/lookup.js';
import { stepOf } from '../support/simulated-cluster.js';
import { STALE_AFTER_MS } from './rig.js';

const AVAILABLE_CPU = 'resources.kubernetes-fleet.io/available-cpu';
/** What an API process allows the workers before it marks figures stale itself. */
const GRACE_MS = 5000;

/** Records what the members sent and what was acknowledged, and checks the hub's answers against that. */
export class Model {
  /** The first example of each broken promise. */
  readonly violations = new Map<string, string>();
  readonly counts = { acknowledged: 0, refused: 0, figuresChecked: 0, reservationsGranted: 0 };
  /** The faults under way, for the examples. */
  during = '';
  /** While this is set, ages are not checked. */
  isClockWrong = false;
  private readonly truths = new Map<string, Map<number, { cpu: object; firstSentAt: number }>>();
  private readonly lastAcknowledged = new Map<string, number>();
  private readonly lastSeen = new Map<string, number>();

  violate(promise: string, example: string) {
    if (!this.violations.has(promise)) this.violations.set(promise, `${example} (${this.during})`);
  }

  sending(name: string, step: number, cpu: object) {
    const steps = getOrCreate(
      this.truths,
      name,
      () => new Map<number, { cpu: object; firstSentAt: number }>(),
    );
    getOrCreate(steps, step, () => ({ cpu, firstSentAt: Date.now() }));
  }

  acknowledged(name: string, step: number) {
    this.counts.acknowledged++;
    this.lastAcknowledged.set(name, step);
  }

  /** No answer, 429 and 503 are always allowed. */
  answered(what: string, status: number, expected: number[]) {
    if ([0, 429, 503].includes(status)) this.counts.refused++;
    else if (!expected.includes(status))
      this.violate('only 429 or 503 under strain', `${what} got ${status}`);
  }

  /** Figures as one source, an API process or the database, has them. */
  saw(source: string, name: string, { resources }: Partial<Pick<Cluster, 'resources'>>) {
    const step = stepOf({ resources });
    const before = this.lastSeen.get(`${source}/${name}`) ?? -1;
    if ((step ?? -1) < before)
      this.violate('never back in time', `${source} took ${name} from ${before} to ${step}`);
    if (step === undefined) return;
    this.lastSeen.set(`${source}/${name}`, step);
    this.counts.figuresChecked++;
    const truth = this.truths.get(name)?.get(step);
    // A stored summary has no figure for what is reserved.
    if (!isDeepStrictEqual({ reserved: '0m', ...resources?.cpu }, truth?.cpu)) {
      this.violate(
        'only figures that were true',
        `${source} has ${JSON.stringify(resources?.cpu)} for ${name}`,
      );
    }
    return truth;
  }

  served(source: string, cluster: Cluster, askedAt: number) {
    const truth = this.saw(source, cluster.name, cluster);
    const property = cluster.properties[AVAILABLE_CPU];
    if (!truth || !property || this.isClockWrong) return;
    const observedAt = Date.parse(property.observationTime);
    const passedOffAsFresh = !property.stale && askedAt - observedAt > STALE_AFTER_MS + GRACE_MS;
    if (observedAt < truth.firstSentAt || observedAt > Date.now() + 50 || passedOffAsFresh) {
      this.violate('honest ages', `${source} has ${JSON.stringify(property)} for ${cluster.name}`);
    }
  }

  acknowledgedSteps() {
    return new Map(this.lastAcknowledged);
  }

  /** Whether each cluster shows that step or a later one. */
  hasReached(clusters: Cluster[], steps: Map<string, number>) {
    return clusters.every((cluster) => (stepOf(cluster) ?? -1) >= (steps.get(cluster.name) ?? -1));
  }

  /** The clusters that do not show their last acknowledged good snapshot. */
  behind(clusters: Cluster[]) {
    const steps = new Map(clusters.map((cluster) => [cluster.name, stepOf(cluster)]));
    return [...this.lastAcknowledged]
      .filter(([name, step]) => steps.get(name) !== step)
      .map(([name]) => name);
  }
}

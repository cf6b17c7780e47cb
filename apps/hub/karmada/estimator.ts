import type { WorkloadFit } from '#domain/fit/copies.js';
import { InvalidInput } from '#domain/invalid-input.js';
import { unschedulableReplicas } from '#domain/pending/unschedulable-replicas.js';
import type { Steps } from '#domain/steps.js';
import { MAX_POD_SETS } from '#domain/workload/manifest/reader.js';
import type { PodSet } from '#domain/workload/pod-set.js';
import type { Fitter } from '../fit/fitter.js';
import type { FleetCache } from '../fleet/fleet-cache.js';
import { type Assumed, decodeRequest, type Method, type Requests } from './messages.js';
import { PodSets } from './pod-sets.js';

const MAX_PODS = 1_000_000;
const MAX_INT32 = 2 ** 31 - 1;

/** Karmada then uses its own count for this cluster, and keeps our answers for the others. */
export const NO_OPINION = -1;

/** What an answer rests on. Karmada takes only the count, so the rest goes to a metric and the log. */
export interface Estimate {
  cluster?: string;
  count: number;
  result: 'fresh' | 'stale' | 'unregistered' | 'no_figures' | 'not_counted';
  notes?: string[];
}

/** Answers the calls of Karmada's scheduler and descheduler. Only a malformed request throws InvalidInput. */
export class Estimator {
  private readonly podSets = new PodSets();

  constructor(
    private readonly fleet: FleetCache,
    private readonly fitter: Fitter,
  ) {}

  /** `object` is the call's metadata, such as `kind=Deployment, name=shop/web`. */
  *estimate(method: Method, bytes: Uint8Array, object = ''): Steps<Estimate> {
    // Unless a feature gate is on, this is the only place that names the namespace.
    const namespace = /\bname=([^/,]+)\//.exec(object)?.[1];
    if (method === 'GetUnschedulableReplicas') {
      const { cluster, ...request } = decodeRequest(method, bytes);
      return this.unschedulable(named(cluster), request);
    }
    if (method === 'MaxAvailableReplicas') {
      const { cluster, replica, assumed } = decodeRequest(method, bytes);
      const podSet = this.podSets.of(replica, replica?.namespace || namespace);
      return yield* this.copies(named(cluster), [podSet], assumed);
    }
    const { cluster, assumed, ...request } = decodeRequest(method, bytes);
    return yield* this.copies(named(cluster), this.componentsOf(request, namespace), assumed);
  }

  private componentsOf(
    { components = [], namespace }: Requests['MaxAvailableComponentSets'],
    fallback?: string,
  ): PodSet[] {
    if (components.length > MAX_POD_SETS) throw new InvalidInput(`at most ${MAX_POD_SETS} components`);
    return components.flatMap(({ name, replica, count = 0 }, index) => {
      if (count < 0 || count > MAX_PODS)
        throw new InvalidInput(`a component has 0 to ${MAX_PODS} replicas, not ${count}`);
      const podSet = this.podSets.of(replica, namespace || fallback);
      return count === 0 ? [] : { ...podSet, name: name || String(index), count };
    });
  }

  private *copies(name: string, podSets: PodSet[], workloads?: Assumed[]): Steps<Estimate> {
    const { pods, unread } = yield* this.podSets.assumed(workloads);
    const cluster = this.fleet.clusters.get(name);
    if (!cluster?.replica.state) return this.withoutFigures(name);
    const fit: WorkloadFit =
      podSets.length === 0
        ? { copies: MAX_INT32, reasons: [], notEvaluated: [] }
        : yield* this.fitter.beside(cluster, { podSets }, pods, Date.now());
    const notes = [
      ...fit.notEvaluated,
      ...(unread > 0 ? [`${unread} assumed components are unreadable`] : []),
    ];
    if (fit.copies === undefined)
      return { cluster: name, count: NO_OPINION, result: 'not_counted', notes: fit.reasons };
    const count = Math.min(fit.copies, MAX_INT32);
    return { cluster: name, count, result: fit.stale ? 'stale' : 'fresh', notes };
  }

  private unschedulable(
    name: string,
    { resource = {}, nanoseconds = 0 }: Requests['GetUnschedulableReplicas'],
  ): Estimate {
    const { kind, namespace, name: workload } = resource;
    if (!kind || !workload) throw new InvalidInput('the resource needs a kind and a name');
    const observed = this.fleet.clusters.get(name)?.contents(Date.now()).state;
    if (!observed) return this.withoutFigures(name);
    // Whether a pod went on waiting after the last snapshot is not known.
    const before = Date.parse(observed.observationTime) - nanoseconds / 1e6;
    const reference = { kind, namespace: namespace || 'default', name: workload };
    const count = unschedulableReplicas(observed.value, reference, before);
    if (count !== undefined) return { cluster: name, count, result: observed.stale ? 'stale' : 'fresh' };
    const notes = ['its agent does not report why pods are pending'];
    return { cluster: name, count: NO_OPINION, result: 'not_counted', notes };
  }

  private withoutFigures(cluster: string): Estimate {
    const result = this.fleet.clusters.has(cluster) ? 'no_figures' : 'unregistered';
    return { cluster, count: NO_OPINION, result };
  }
}

function named(cluster: string | undefined): string {
  if (!cluster) throw new InvalidInput('the request names no cluster');
  return cluster;
}

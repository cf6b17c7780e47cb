import type { PodInfo } from '../cluster/pod-info.js';
import type { Labels } from '../kubernetes/objects.js';
import type { Amounts } from '../kubernetes/pod-requests.js';
import { parseFormatted } from '../kubernetes/quantity.js';
import { getOrCreate, own } from '../lookup.js';
import type { PodSet } from '../workload/pod-set.js';
import { TermSelector } from '../workload/pod-terms.js';
import { POD_SET_LABEL, RESERVATION_LABEL, type StoredReservation } from './reservation.js';
import { podSetLabelsOf, templatesOf } from './reserved-workload.js';

/** The match of a pod that is of no pod set. */
export const NO_MATCH = '';

/** What the pods of one pod set look like. */
interface Shape {
  index: number;
  namespace: string;
  /** Any reader can copy a reservation's label, so a team's is good only in the namespace that it names. */
  isConfined: boolean;
  labels: Labels;
  requests: Amounts;
  /** With its DRA claims, for pods of which those are known. */
  withClaims: Amounts;
}

type Size = 'requests' | 'withClaims';

/**
 * Tells which of a reservation's pod sets a pod is of. Labels decide first, and then requests. Admission adds to a
 * pod's requests and takes nothing away, so a pod is of the largest pod set whose requests it covers.
 *
 * Take a launcher of 100m CPU, and workers of 4 CPUs and 8 GPUs. A pod of 200m is a launcher with a sidecar. One of
 * 4100m and 8 GPUs covers both, and is a worker. One of 50m is neither. A DRA claim counts as a request for its template.
 */
export class PodMatcher {
  /** Selects every pod that may be the reservation's. */
  readonly selector: TermSelector;
  /** Whether its pods are found by the caller's selector, and not by the reservation's label. */
  readonly hasSelector: boolean;
  private readonly shapes: Shape[];
  private readonly podSetLabels: string[];
  private readonly matches = new WeakMap<PodInfo, string>();
  /** Comparing every two pod sets is slow, and most pods cover the same ones. */
  private readonly largest = new Map<string, Shape[]>();

  constructor(
    reservation: Pick<StoredReservation, 'id' | 'workload' | 'selector' | 'atGrant' | 'team'>,
    podSets: readonly PodSet[],
  ) {
    const { workload, selector, atGrant, team } = reservation;
    this.hasSelector = selector !== null;
    this.podSetLabels = podSetLabelsOf(workload);
    this.shapes = templatesOf(workload).map(({ labels = {}, namespace: named }, index) => {
      const { namespace, resources, deviceClaims } = podSets[index]!;
      const { [RESERVATION_LABEL]: earlier, [POD_SET_LABEL]: earlierPodSet, ...others } = labels;
      const admitted = atGrant && Object.entries(atGrant.requests[index]!);
      const requests = admitted
        ? new Map(admitted.map(([name, text]) => [name, parseFormatted(text)]))
        : resources.requests;
      return {
        index,
        namespace,
        isConfined: Boolean(team && named),
        labels: selector ? labels : others,
        requests,
        withClaims: withClaims(requests, deviceClaims),
      };
    });
    this.selector = podSelectorOf(reservation);
  }

  /** For a selected pod, the indexes of the pod sets that it may be of, with commas between. */
  matchOf(pod: PodInfo): string {
    return getOrCreate(this.matches, pod, () => matchText(this.byRequests(this.byLabels(pod), pod)));
  }

  /** Whether a pod is charged to the quotas of the pod sets that it matches. */
  isInTheirNamespace(pod: PodInfo): boolean {
    return podSetsIn(this.matchOf(pod)).every((index) => this.shapes[index]!.namespace === pod.namespace);
  }

  private byLabels({ labels, namespace }: PodInfo): Shape[] {
    let shapes = this.shapes.filter((shape) => !shape.isConfined || shape.namespace === namespace);
    if (this.hasSelector) {
      // A pod with a reservation's label is that reservation's, unless the label is left over in the template.
      const id = own(labels, RESERVATION_LABEL);
      shapes = shapes.filter(
        (shape) =>
          shape.namespace === namespace && (id === undefined || id === shape.labels[RESERVATION_LABEL]),
      );
    } else if (this.shapes.length === 1) return shapes;
    else {
      const named = own(labels, POD_SET_LABEL);
      if (named !== undefined) return shapes.filter(({ index }) => this.podSetLabels[index] === named);
    }
    const possible = shapes.filter((shape) =>
      Object.entries(shape.labels).every(([key, value]) => (own(labels, key) ?? value) === value),
    );
    return withHighest(possible, (shape) => sharedLabels(shape, labels));
  }

  private byRequests(shapes: Shape[], pod: PodInfo): Shape[] {
    const { labels, resourceClaims } = pod;
    const size: Size = resourceClaims ? 'withClaims' : 'requests';
    const requests = withClaims(pod.requests, resourceClaims);
    const covered = shapes.filter((shape) => covers(requests, shape[size]));
    // An autoscaler may have trimmed the pod a little.
    if (covered.length === 0) return shapes.filter((shape) => covers(requests, shape[size], 75n));
    const largest = getOrCreate(this.largest, size + matchText(covered), () => largestOf(covered, size));
    return withHighest(largest, (shape) => sharedLabels(shape, labels) - Object.keys(shape.labels).length);
  }
}

/** The reservation's label in any namespace, or the caller's selector in the workload's. */
export function podSelectorOf({
  id,
  workload,
  selector,
}: Pick<StoredReservation, 'id' | 'workload' | 'selector'>): TermSelector {
  const term = selector
    ? {
        labelSelector: selector,
        namespaces: templatesOf(workload).map(({ namespace }) => namespace ?? 'default'),
      }
    : { labelSelector: { matchLabels: { [RESERVATION_LABEL]: id } }, namespaceSelector: {} };
  return new TermSelector(term, '', true);
}

export function podSetsIn(match: string): number[] {
  return match === NO_MATCH ? [] : match.split(',').map(Number);
}

function withClaims(requests: Amounts, claims: PodInfo['resourceClaims'] = []): Amounts {
  if (claims.length === 0) return requests;
  const all = new Map(requests);
  for (const { resourceClaimTemplateName = '' } of claims) {
    const key = `claim of ${resourceClaimTemplateName}`;
    all.set(key, (all.get(key) ?? 0n) + 1n);
  }
  return all;
}

function largestOf(shapes: Shape[], size: Size): Shape[] {
  const isSmaller = (shape: Shape, other: Shape): boolean =>
    covers(other[size], shape[size]) && !covers(shape[size], other[size]);
  return shapes.filter((shape) => !shapes.some((other) => isSmaller(shape, other)));
}

function matchText(shapes: Shape[]): string {
  return shapes.map(({ index }) => index).join();
}

function covers(requests: Amounts, needed: Amounts, percent = 100n): boolean {
  for (const [resource, amount] of needed)
    if ((requests.get(resource) ?? 0n) * 100n < amount * percent) return false;
  return true;
}

function sharedLabels(shape: Shape, labels: Labels): number {
  return Object.keys(shape.labels).filter((key) => own(labels, key) !== undefined).length;
}

function withHighest(shapes: Shape[], scoreOf: (shape: Shape) => number): Shape[] {
  const scores = shapes.map(scoreOf);
  const highest = Math.max(...scores);
  return shapes.filter((_, index) => scores[index] === highest);
}

// A gang is placed and reserved by whole copies.
import { InvalidInput } from '../invalid-input.js';
import { boundedWarnings, type WrittenWorkload } from '../workload/written-workload.js';
import type { PlacementDecision } from './place.js';

const MAX_PODS = 1_000_000;

interface Request {
  workload?: WrittenWorkload;
  topologyKey?: string;
  replicas?: number;
  copies?: number;
  current?: object;
}

/** Whether the workload has several pod sets, or pods that must be in one topology domain. */
export function isGang({ workload, topologyKey }: Request): boolean {
  if (!workload) return false;
  return workload.podSets.length > 1 || topologyKey !== undefined || (workload.together ?? []).length > 0;
}

/**
 * Callers rely on `replicas` and `current` counting the pods of a single Deployment or its like, whatever stands beside
 * it and whatever topology it asks for. Such a request gets that workload alone, with a warning.
 */
export function asReplicas<Given extends Request>(request: Given): Given {
  const { workload, topologyKey, replicas, copies, current } = request;
  if ((replicas ?? current) === undefined || (copies ?? topologyKey) !== undefined) return request;
  const alone = workload?.alone ?? workload;
  if (alone?.podSets.length !== 1) return request;
  if (!alone.together) return { ...request, workload: alone };
  const warning = `${alone.title} is counted by replicas, so the topology that it requires is not kept: give copies`;
  const warnings = boundedWarnings([warning, ...alone.warnings]);
  return { ...request, workload: { ...alone, together: undefined, warnings } };
}

/** Refuses `replicas` for a gang or beside `copies`, and copies that come to no pods or too many. */
export function checkCopies(request: Request): void {
  const { workload, replicas, copies } = request;
  if (!workload || copies === undefined) return;
  const { title, podSets } = workload;
  if (replicas !== undefined) {
    const why = podSets.length > 1 ? `has ${podSets.length} pod sets` : 'must lie within one topology domain';
    const message = isGang(request)
      ? `${title} ${why}, so it is a gang and is never split: use copies`
      : 'give replicas or copies, not both';
    throw new InvalidInput(message, 'replicas');
  }
  const pods = podsInCopy(workload);
  if (pods === 0) throw new InvalidInput(`${title} has no pods, so a copy of it is nothing`, 'copies');
  if (pods * copies > MAX_PODS)
    throw new InvalidInput(`they come to ${pods * copies} pods, and the limit is ${MAX_PODS}`, 'copies');
}

/** Takes a decision whose replicas stand for copies. As in fit, only one pod set has a number of replicas. */
export function inCopies(decision: PlacementDecision, workload: WrittenWorkload): PlacementDecision {
  const { selected, moves, shortfall } = decision;
  const pods = podsInCopy(workload);
  const both = (copies: number | undefined): { copies?: number; replicas?: number } => ({
    copies,
    replicas: copies === undefined || workload.podSets.length > 1 ? undefined : copies * pods,
  });
  return {
    ...decision,
    selected: selected.map((each) => ({ ...each, ...both(each.replicas) })),
    moves: moves?.map((each) => ({ ...each, copies: each.replicas, replicas: each.replicas * pods })),
    shortfall: shortfall && { ...shortfall, ...both(shortfall.replicas) },
  };
}

function podsInCopy({ podSets }: WrittenWorkload): number {
  return podSets.reduce((sum, { count }) => sum + count, 0);
}

// How the workloads of one input, such as a Helm release, make one copy.
import { DEFAULT_POD_SET_NAME } from '../pod-set.js';
import type { Choice } from './choose.js';
import type { FoundWorkload } from './survey.js';

const MAX_NAME_LENGTH = 253;

const isDaemonSet = ({ document }: FoundWorkload): boolean => document.kind === 'DaemonSet';

/** A DaemonSet has as many pods as the cluster has nodes, so it cannot be a share of a copy. */
export function oneCopyOf(chosen: FoundWorkload[]): Choice {
  if (chosen.length === 1) return { workloads: chosen, warnings: [] };
  const others = chosen.filter((workload) => !isDaemonSet(workload));
  const daemonNote =
    others.length > 0
      ? 'is left out, with the room that it takes on each node: ask for it by itself'
      : 'counts as one pod of each copy';
  return {
    workloads: others.length > 0 ? others : chosen,
    warnings: [
      ...chosen.filter(isDaemonSet).map(({ document }) => `${document.title} ${daemonNote}`),
      ...others
        .filter(({ document }) => /CronJob$|^Scheduled/.test(document.kind ?? ''))
        .map(
          ({ document }) => `${document.title} counts as one run, at the same time as the other workloads`,
        ),
    ],
  };
}

/**
 * A name for each pod set, in order: `worker` alone, and `train-worker` beside other workloads. Workloads of one name
 * get their kind in front of it, and any name that is still taken gets a number.
 */
export function podSetNames(workloads: readonly FoundWorkload[]): string[] {
  const wanted = workloads.flatMap(({ document, podSets }) => {
    if (workloads.length === 1)
      return podSets.map(({ name }) => name ?? document.name ?? DEFAULT_POD_SET_NAME);
    const needsKind = workloads.some(
      ({ document: other }) => other.name === document.name && other.kind !== document.kind,
    );
    const prefix = [(needsKind || !document.name) && document.kind?.toLowerCase(), document.name];
    return podSets.map(({ name }) => [...prefix, name].filter(Boolean).join('-') || DEFAULT_POD_SET_NAME);
  });
  const taken = new Set<string>();
  return wanted.map((long) => {
    let name = long.slice(0, MAX_NAME_LENGTH);
    for (let number = 2; taken.has(name); number++) name = `${long.slice(0, MAX_NAME_LENGTH - 4)}-${number}`;
    taken.add(name);
    return name;
  });
}

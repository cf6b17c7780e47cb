// The API server's Priority admission plugin.
import type { PriorityClass } from '../../kubernetes/class-objects.js';
import { type AdmissionStep, type Admitted, refused } from './admitted.js';
import type { ClusterObjects } from './cluster-objects.js';

const PREEMPTS = 'PreemptLowerPriority';

/** Every API server makes these two for itself. */
const SYSTEM_CLASSES = new Map<string, PriorityClass>(
  Object.entries({ 'system-cluster-critical': 2_000_000_000, 'system-node-critical': 2_000_001_000 }).map(
    ([name, value]) => [name, { metadata: { name }, value }],
  ),
);

/** What a pod gets that names no class, where none is the default. */
const NO_CLASS: PriorityClass = { metadata: { name: '' } };

/** By the list of a cluster's classes, which stays the same array until one changes. */
const defaults = new WeakMap<readonly PriorityClass[], PriorityClass>();

export const priority: AdmissionStep = (admitted, objects) => {
  const { priorityClassName: name, writtenPriority: written } = admitted.podSet;
  const found = name === undefined ? defaultClass(admitted, objects) : namedClass(name, admitted, objects);
  if (found) return withClass(admitted, found);
  if (objects.peek('priorityClasses')) return refused(admitted, `the cluster has no PriorityClass ${name}`);
  if (written.value === undefined && written.preemptionPolicy === undefined) return admitted;
  // The API server takes these only if they are the class's own.
  objects.noteGaps('priorityClasses');
  return { ...admitted, priority: written.value, mayPreempt: written.preemptionPolicy !== 'Never' };
};

/** For where the priority bears on the answer. That of a pod which names no class rests on the cluster's default. */
export function dependOnPriority({ podSet }: Admitted, objects: ClusterObjects): void {
  if (podSet.priorityClassName === undefined) objects.read('priorityClasses');
}

function namedClass(name: string, { podSet }: Admitted, objects: ClusterObjects): PriorityClass | undefined {
  if (SYSTEM_CLASSES.has(name)) return SYSTEM_CLASSES.get(name);
  const { given } = podSet.writtenPriority;
  const existing = objects.read('priorityClasses')?.get(name);
  return existing ? inPlaceOf(given, existing, objects) : given;
}

/** Undefined if it is not known. */
function defaultClass({ podSet }: Admitted, objects: ClusterObjects): PriorityClass | undefined {
  const { given } = podSet.writtenPriority;
  if (given) objects.read('priorityClasses');
  const classes = objects.peek('priorityClasses');
  if (!classes) return given;
  let existing = defaults.get(classes.items);
  if (!existing) {
    // Two defaults can come of a race, and then the lower counts.
    const marked = classes.items.filter(({ globalDefault }) => globalDefault);
    existing = marked.sort((a, b) => (a.value ?? 0) - (b.value ?? 0))[0] ?? NO_CLASS;
    defaults.set(classes.items, existing);
  }
  if (existing !== NO_CLASS) return inPlaceOf(given, existing, objects);
  const namesake = given && classes.get(given.metadata.name);
  return namesake ? inPlaceOf(given, namesake, objects) : (given ?? NO_CLASS);
}

/** A class's value and policy cannot be changed, nor a second default be made, so the cluster's class stands. */
function inPlaceOf(
  given: PriorityClass | undefined,
  existing: PriorityClass,
  { notEvaluated }: ClusterObjects,
): PriorityClass {
  const essence = ({ metadata, value = 0, preemptionPolicy }: PriorityClass): string =>
    `${metadata.name} (${value}, ${preemptionPolicy || PREEMPTS})`;
  if (given && essence(given) !== essence(existing))
    notEvaluated.add(`PriorityClass ${essence(given)}: the cluster has ${essence(existing)}, which is used`);
  return existing;
}

function withClass(admitted: Admitted, { metadata, value = 0, preemptionPolicy }: PriorityClass): Admitted {
  const policy = preemptionPolicy || PREEMPTS;
  const { value: writtenValue = value, preemptionPolicy: writtenPolicy = policy } =
    admitted.podSet.writtenPriority;
  const completed = {
    ...admitted,
    priorityClassName: metadata.name || undefined,
    priority: value,
    mayPreempt: policy !== 'Never',
  };
  if (writtenValue === value && writtenPolicy === policy) return completed;
  const source = metadata.name ? `PriorityClass ${metadata.name} gives` : 'a pod without a PriorityClass has';
  return refused(
    completed,
    writtenValue === value
      ? `preemptionPolicy is ${writtenPolicy}, but ${source} ${policy}: leave it out`
      : `priority is ${writtenValue}, but ${source} ${value}: leave it out`,
  );
}

import { expect, it } from 'vitest';
import { workloadIn } from '../../../../test/builders/dumps.js';
import { node } from '../../../../test/builders/objects.js';
import { contentsOf, observedList, template } from '../../../../test/builders/workloads.js';
import type { PriorityClass } from '../../kubernetes/class-objects.js';
import { fit } from '../fit.js';
import { admit } from './admit.js';
import { ClusterObjects } from './cluster-objects.js';

const UNREPORTED = 'PriorityClasses: the cluster has not reported them';

const classOf = (name: string, value: number, rest: object = {}) => ({
  apiVersion: 'scheduling.k8s.io/v1',
  kind: 'PriorityClass',
  metadata: { name },
  value,
  ...rest,
});
const CLASSES = [
  classOf('high', 100),
  classOf('polite', 50, { preemptionPolicy: 'Never' }),
  classOf('rival', 20, { globalDefault: true }),
  classOf('standard', 10, { globalDefault: true }),
];

function admitted(classes: PriorityClass[] | undefined, spec: object, ...beside: object[]) {
  const contents = contentsOf([node('a')], [], { priorityClasses: classes && observedList(classes) });
  const [podSet] = workloadIn([{ kind: 'Pod', ...template({ cpu: '1' }, spec) }, ...beside]).podSets;
  const { priority, mayPreempt } = admit(podSet!, new ClusterObjects(contents));
  return { priority, mayPreempt, ...fit(contents, podSet!) };
}

it.each([
  ['the named class', CLASSES, { priorityClassName: 'high' }, 100, true],
  ['a class that never preempts', CLASSES, { priorityClassName: 'polite' }, 50, false],
  ['the lower of two defaults', CLASSES, {}, 10, true],
  ['0 without a default', [], {}, 0, true],
  [
    'a system class, reported or not',
    undefined,
    { priorityClassName: 'system-node-critical' },
    2_000_001_000,
    true,
  ],
  ['a priority that agrees with the class', CLASSES, { priority: 10 }, 10, true],
  ['nothing, and says nothing, where it does not matter', undefined, {}, undefined, undefined],
])('takes %s', (_name, classes, spec, priority, mayPreempt) => {
  expect(admitted(classes, spec)).toMatchObject({ priority, mayPreempt, replicas: 4, notEvaluated: [] });
});

it.each([
  [CLASSES, { priorityClassName: 'absent' }, 'the cluster has no PriorityClass absent'],
  [CLASSES, { priority: 0 }, 'priority is 0, but PriorityClass standard gives 10: leave it out'],
  [[], { priority: 7 }, 'priority is 7, but a pod without a PriorityClass has 0: leave it out'],
  [
    CLASSES,
    { priorityClassName: 'high', preemptionPolicy: 'Never' },
    'preemptionPolicy is Never, but PriorityClass high gives PreemptLowerPriority: leave it out',
  ],
])('refuses as the API server does: %#', (classes, spec, reason) => {
  expect(admitted(classes, spec)).toMatchObject({ replicas: 0, reasons: [reason] });
});

it.each([{ priorityClassName: 'high' }, { priority: 7 }])(
  'says that it cannot check %o without classes',
  (spec) => {
    expect(admitted(undefined, spec)).toMatchObject({ replicas: 4, notEvaluated: [UNREPORTED] });
  },
);

it("uses a class given beside the workload, unless the cluster's own stands in its way", () => {
  const named = (name: string) => admitted(CLASSES, { priorityClassName: name }, classOf(name, 7));
  expect(named('new')).toMatchObject({ priority: 7, replicas: 4, notEvaluated: [] });
  expect(named('high')).toMatchObject({
    priority: 100,
    notEvaluated: [expect.stringContaining('the cluster has high')],
  });
  const byDefault = classOf('new', 7, { globalDefault: true });
  expect(admitted([], {}, byDefault)).toMatchObject({ priority: 7, notEvaluated: [] });
  expect(admitted(CLASSES, {}, byDefault)).toMatchObject({
    priority: 10,
    notEvaluated: [expect.any(String)],
  });
  expect(() => admitted([], { priorityClassName: 'x' }, classOf('x', 2e9))).toThrow('at most 1000000000');
});

it('puts a pod that names no class under the quota of the default one', () => {
  const matchExpressions = [{ scopeName: 'PriorityClass', operator: 'In', values: ['standard'] }];
  const quota = {
    metadata: { name: 'q', namespace: 'team' },
    spec: { scopeSelector: { matchExpressions } },
    status: { hard: { pods: '2' }, used: { pods: '0' } },
  };
  const rules = { resourceQuotas: observedList([quota]), limitRanges: observedList<never>([]) };
  const [podSet] = workloadIn(template({ cpu: '1' }), { namespace: 'team' }).podSets;
  const under = (classes?: PriorityClass[]) =>
    fit(
      contentsOf([node('a')], [], { ...rules, priorityClasses: classes && observedList(classes) }),
      podSet!,
    );
  expect(under(CLASSES)).toMatchObject({ replicas: 2, notEvaluated: [] });
  expect(under([])).toMatchObject({ replicas: 4, notEvaluated: [] });
  expect(under()).toMatchObject({ replicas: 4, notEvaluated: [UNREPORTED] });
});

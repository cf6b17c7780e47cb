import type { WrittenWorkload } from '#domain/workload/written-workload.js';
import { HttpProblem } from '../http/problem.js';

interface WithWorkload {
  workload?: WrittenWorkload;
  namespace?: string;
}

/**
 * A fit in a namespace tells of its quotas and claims. So a workload in another than the caller's is refused, and one
 * that names none is put in `default` if that is theirs, or else in the first. Any other body is left as it is.
 */
export function confinedWorkload(body: unknown, namespaces: ReadonlySet<string>): unknown {
  const { workload, namespace } = (body ?? {}) as WithWorkload;
  if (!workload) return body;
  const named = workload.podSets.map(({ template }) => namespace ?? template.namespace);
  if (named.some((each) => each !== undefined && !namespaces.has(each)))
    throw new HttpProblem(
      403,
      `the workload must be in one of the caller's namespaces: ${[...namespaces].slice(0, 10).join(', ')}`,
    );
  if (!named.includes(undefined)) return body;

  const [first] = namespaces.has('default') ? ['default'] : namespaces;
  const podSets = workload.podSets.map((podSet, index) => ({
    ...podSet,
    template: { ...podSet.template, namespace: named[index] ?? first },
  }));
  const warnings = [...workload.warnings, `no namespace is given, so it is counted in ${first}`];
  return { ...(body as object), workload: { ...workload, podSets, warnings } };
}

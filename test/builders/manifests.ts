// Manifests of any kind, and what is read from them.
import { describeFieldErrors, fieldErrors } from '#contracts/problem.js';
import { workloadSchema } from '#contracts/workload.js';
import { countedWorkload } from '#domain/workload/written-workload.js';

/** `type` is such as `apps/v1 Deployment`. */
export function manifest(type: string, name: string, spec: object, metadata: object = {}) {
  const [apiVersion, kind] = type.split(' ');
  return { apiVersion, kind, metadata: { name, ...metadata }, spec };
}

export const read = (input: unknown) => workloadSchema.parse(input);

export const errorOf = (input: unknown) =>
  describeFieldErrors(fieldErrors(workloadSchema.safeParse(input).error!));

/** Such as `master 1, worker 4`. */
export const countsOf = (input: unknown) =>
  read(input)
    .podSets.map(({ name, count }) => `${name} ${count}`)
    .join(', ');

export const requestsOf = (input: unknown) =>
  countedWorkload(read(input)).podSets.map(({ requests }) => requests);

export const templatesOf = (input: unknown) => read(input).podSets.map(({ template }) => template);

export const notesOf = (input: unknown) => templatesOf(input).map(({ notEvaluated }) => notEvaluated);

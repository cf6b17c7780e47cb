import { z } from 'zod';
import { InvalidInput } from '#domain/invalid-input.js';
import { type Choice, chooseWorkloads } from '#domain/workload/manifest/choose.js';
import { documentsOf } from '#domain/workload/manifest/documents.js';
import { pathText } from '#domain/workload/manifest/field.js';
import { isOperatorKind } from '#domain/workload/manifest/readers.js';
import { surveyOf } from '#domain/workload/manifest/survey.js';
import type { WrittenWorkload } from '#domain/workload/written-workload.js';
import { parsedBy } from './scalars.js';
import { readCopy } from './workload-copy.js';
import { InvalidFields } from './workload-pod-set.js';

const MAX_DOCUMENTS = 1000;

/** More than can be counted, since hooks and the like are left out afterwards. */
const MAX_SURVEYED_POD_SETS = 1000;

function readWorkload(input: unknown): WrittenWorkload {
  const documents = documentsOf(input, MAX_DOCUMENTS);
  const choice = chooseWorkloads(surveyOf(documents, MAX_SURVEYED_POD_SETS));
  const alone = (why: string): WrittenWorkload | undefined => {
    const rest = withoutOperatorKinds(choice, why);
    return rest && readCopy(rest, documents);
  };
  let whole: WrittenWorkload;
  try {
    whole = readCopy(choice, documents);
  } catch (error) {
    if (!(error instanceof InvalidFields || error instanceof InvalidInput)) throw error;
    const where = error instanceof InvalidFields ? `${pathText(error.faults[0]!.field.path())}: ` : '';
    const rest = alone(`because of a fault: ${where}${error.message}`);
    if (!rest) throw error;
    return rest;
  }
  const byReplicas = alone('since the request counts replicas: give copies to count it too');
  return byReplicas ? { ...whole, alone: byReplicas } : whole;
}

/** Callers rely on an answer for a single Deployment or its like, whatever stands beside it. */
function withoutOperatorKinds({ workloads, warnings }: Choice, why: string): Choice | undefined {
  const leftOut = workloads.map(({ document }) => document).filter(isOperatorKind);
  const rest = workloads.filter(({ document }) => !isOperatorKind(document));
  if (leftOut.length === 0 || rest.length !== 1 || rest[0]!.podSets.length !== 1) return undefined;
  return {
    workloads: rest,
    warnings: [...leftOut.map(({ title }) => `${title} is left out, ${why}`), ...warnings],
  };
}

function reportingFields(input: unknown, context: z.RefinementCtx): WrittenWorkload {
  try {
    return readWorkload(input);
  } catch (error) {
    if (!(error instanceof InvalidFields)) throw error;
    for (const { field, message } of error.faults)
      context.addIssue({ code: 'custom', message, path: field.path() });
    return z.NEVER;
  }
}

/** Its templates are plain JSON, which `workloadOf` takes. */
export const workloadSchema = z
  .union([z.record(z.string(), z.unknown()), z.array(z.unknown())], 'expected a pod template or a manifest')
  .transform(parsedBy(reportingFields))
  .describe(
    'A pod template ({metadata?, spec}), {podSets: [{name, count, template}]}, a manifest such as a Deployment or ' +
      'a JobSet, or a List or an array of manifests. All their pod sets together are one copy. `warnings` names ' +
      'the documents that are left out and could change the answer.',
  );

export const countedWorkloadSchema = z.object({
  podSets: z.array(
    z.object({
      name: z.string(),
      count: z.int().describe('The pods that the manifest runs at once.'),
      requests: z.record(z.string(), z.string()).describe("Of one pod, without a LimitRange's defaults."),
    }),
  ),
});

export type CountedWorkload = z.infer<typeof countedWorkloadSchema>;

// Makes one copy of the workloads that were chosen from an input.
import { InvalidInput } from '#domain/invalid-input.js';
import type { Choice } from '#domain/workload/manifest/choose.js';
import { selectedKeysOf, withControllerLabels } from '#domain/workload/manifest/controller-labels.js';
import type { Count } from '#domain/workload/manifest/counts.js';
import { type ManifestDocument, titlesOf } from '#domain/workload/manifest/documents.js';
import { type FoundPodSet, MAX_POD_SETS, type Notes, sentencesOf } from '#domain/workload/manifest/reader.js';
import type { FoundWorkload } from '#domain/workload/manifest/survey.js';
import { oneCopyOf, podSetNames } from '#domain/workload/manifest/together.js';
import { topologyGroupsOf } from '#domain/workload/manifest/topology-requests.js';
import { typingErrorsOf } from '#domain/workload/manifest/typing-errors.js';
import { requestsNothing } from '#domain/workload/pod-resources.js';
import { boundedWarnings, type WrittenWorkload } from '#domain/workload/written-workload.js';
import { unusedClasses } from './workload-classes.js';
import { holderOf, InvalidFields, PodSetReader, type ReadPodSet } from './workload-pod-set.js';

interface Member extends ReadPodSet {
  name: string;
  found: FoundPodSet;
  workload: FoundWorkload;
  workloadIndex: number;
}

/** Throws InvalidFields or InvalidInput. */
export function readCopy(choice: Choice, documents: readonly ManifestDocument[]): WrittenWorkload {
  const { workloads, warnings: combining } = oneCopyOf(choice.workloads);
  const total = workloads.reduce((sum, { podSets }) => sum + podSets.length, 0);
  if (Math.max(total, workloads.length) > MAX_POD_SETS) {
    throw new InvalidInput(`more than ${MAX_POD_SETS} pod sets in all: give fewer workloads at a time`);
  }
  const unknownFields = workloads.flatMap(checkFields);
  const [reader, names] = [new PodSetReader(documents, total), podSetNames(workloads)];
  const members = workloads
    .flatMap((workload, workloadIndex) =>
      workload.podSets.map((found) => ({ found, workload, workloadIndex })),
    )
    .map((each, index): Member => ({
      ...each,
      name: names[index]!,
      ...reader.read(each.workload, each.found),
    }));

  // A single pod set without pods still has an answer: how many of them would fit.
  const counted = members.filter(({ found }) => total === 1 || found.count.pods > 0);
  const [first] = workloads as [FoundWorkload];
  const title =
    workloads.length > 1 || first.document.kind
      ? titlesOf(workloads.map(({ document }) => document))
      : 'the workload';
  if (counted.length === 0) throw new InvalidInput(`no pods in ${title}: every count is 0`);

  const selected = selectedKeysOf(counted.map(({ template }) => template));
  const together = topologyGroupsOf(counted);
  const warnings = [
    ...choice.warnings,
    ...combining,
    ...members.flatMap((member) => warningsOf(member, counted.includes(member))),
    ...workloads.flatMap(({ warnings = [] }) => warnings),
    ...reader.warnings,
    ...unusedClasses(
      documents,
      members.map(({ template }) => template),
    ),
    ...unknownFields,
  ];
  return {
    title,
    podSets: counted.map(({ name, found, template }) => ({
      name,
      count: found.count.pods,
      template: withControllerLabels(template, found, selected),
    })),
    ...(together.length > 0 && { together }),
    countSource: countSourceOf(counted),
    cohesion: counted.length > 1 ? 'gang' : counted[0]!.workload.cohesion,
    warnings: boundedWarnings([...new Set(sentencesOf(warnings))]),
  };
}

/** Gives the warnings. A misspelt field is reported before the missing template that follows from it. */
function checkFields(workload: FoundWorkload): string[] {
  const reports = typingErrorsOf(workload);
  const faults = reports.flatMap((report) => report.faults);
  if (faults.length > 0) throw new InvalidFields(faults);
  if (workload.podSets.length === 0) throw new InvalidInput(`no pod template in ${workload.document.title}`);
  return reports.flatMap((report) => report.warnings);
}

function warningsOf({ name, found, workload, template }: Member, isCounted: boolean): Notes {
  const { document, podSets } = workload;
  const owner = document.kind ? document.title : 'the workload';
  const title = podSets.length > 1 ? `pod set ${name} of ${owner}` : owner;
  const { unreadable, pods, source } = found.count;
  if (!isCounted) return [`${title} has no pods, and is left out`];
  return [
    requestsNothing(template.spec) &&
      !template.spec.resourceClaims?.length &&
      `${title} requests no resources, so only pod slots and a LimitRange's defaults limit it`,
    unreadable && `${holderOf(workload, unreadable).titleOf(unreadable)} is not a count, so 1 is assumed`,
    pods === 0 && source === 'implied' && `${title} states no count, and so has no pods`,
  ];
}

/** A manifest states how many pods a pod set has, but never how many copies of several there are. */
function countSourceOf(members: Member[]): Count['source'] {
  if (members.length === 1) return members[0]!.found.count.source;
  return members.some(({ found }) => found.count.source === 'unknown') ? 'unknown' : 'implied';
}

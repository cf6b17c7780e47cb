import { InvalidInput, quoted } from '../../invalid-input.js';
import { type ManifestDocument, titlesOf } from './documents.js';
import type { FoundWorkload, Survey, UnreadDocument } from './survey.js';

const MAX_CAUSES = 3;

export interface Choice {
  workload: FoundWorkload;
  /** One for each document that is left out and could have changed the answer. */
  warnings: string[];
}

/** The caller may know a way to pick one. */
export class SeveralWorkloads extends InvalidInput {}

/** The workload to count. Each of `picks` is `NAME`, `KIND/NAME` or `NAMESPACE/KIND/NAME`. */
export function chooseWorkload(survey: Survey, picks: readonly string[] = []): Choice {
  const { workloads, hooks } = picks.length > 0 ? picked(survey, picks) : unpicked(survey);
  const [workload, ...others] = workloads;
  if (!workload) throw new InvalidInput(whyNone(survey));
  if (others.length > 0) {
    const titles = titlesOf(workloads.map(({ document }) => document));
    throw new SeveralWorkloads(`${workloads.length} pod templates (${titles}): give one workload at a time`);
  }
  const unread = survey.unread.filter(({ holds }) => picks.length === 0 || holds === 'policy');
  return {
    workload,
    warnings: [
      ...unread.map(leftOutWarning),
      ...hooks.map(({ document }) => `${document.title} is a Helm hook, and is left out`),
    ],
  };
}

export function leftOutWarning({ cause }: UnreadDocument): string {
  return `${cause}, and is left out`;
}

interface Candidates {
  workloads: FoundWorkload[];
  hooks: FoundWorkload[];
}

/** What stays running. Helm's hooks come and go, so one counts only where there is no other workload. */
function unpicked(survey: Survey): Candidates {
  const workloads = withoutParts(survey.workloads);
  const lasting = workloads.filter(({ document }) => !isHook(document));
  const hasOthers = lasting.length > 0 || survey.unread.some(({ holds }) => holds === 'workload');
  return hasOthers
    ? { workloads: lasting, hooks: workloads.filter(({ document }) => isHook(document)) }
    : { workloads, hooks: [] };
}

function isHook({ root }: ManifestDocument): boolean {
  return root.at('metadata', 'annotations', 'helm.sh/hook').isSet;
}

function withoutParts(workloads: FoundWorkload[]): FoundWorkload[] {
  const parts = new Set(workloads.flatMap(({ parts = [] }) => parts));
  return workloads.filter(({ document }) => !parts.has(document));
}

function picked({ workloads, unread }: Survey, picks: readonly string[]): Candidates {
  const chosen = picks.flatMap((pick) => {
    const isPicked = ({ document }: { document: ManifestDocument }): boolean => answersTo(document, pick);
    const refused = unread.filter((each) => each.holds !== 'policy' && isPicked(each));
    const found = withoutParts(workloads.filter(isPicked));
    if (refused.length > 0) {
      throw new InvalidInput(
        found.length > 0 ? `${causesOf(refused)}: pick by KIND/NAME` : causesOf(refused),
      );
    }
    if (found.length > 0) return found;
    const titles = titlesOf(workloads.map(({ document }) => document));
    throw new InvalidInput(`no workload is named ${quoted(pick)}${titles && ` (found ${titles})`}`);
  });
  return { workloads: withoutParts([...new Set(chosen)]), hooks: [] };
}

function answersTo({ namespace, kind, name }: ManifestDocument, pick: string): boolean {
  const steps = pick.toLowerCase().split('/');
  const own = [namespace, kind, name].slice(-steps.length);
  return steps.every((step, index) => step === own[index]?.toLowerCase());
}

function whyNone({ documents, unread }: Survey): string {
  const withPods = unread.filter(({ holds }) => holds !== 'policy');
  return withPods.length > 0
    ? `${causesOf(withPods)}. Give a Pod, Deployment, StatefulSet, Job or pod template`
    : `no pod template in ${titlesOf(documents) || 'an empty manifest'}: expected ` +
        '{spec: {containers}}, or a Pod, Deployment, StatefulSet, ReplicaSet, Job or CronJob';
}

function causesOf(unread: UnreadDocument[]): string {
  const causes = unread.slice(0, MAX_CAUSES).map(({ cause }) => cause);
  return causes.join('; ') + (unread.length > MAX_CAUSES ? '; ...' : '');
}

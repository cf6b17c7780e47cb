import { InvalidInput, quoted } from '../../invalid-input.js';
import { type ManifestDocument, titlesOf } from './documents.js';
import { createdByOthers } from './owners.js';
import type { FoundWorkload, Survey, UnreadDocument } from './survey.js';
import { isClusterRule, isScaler } from './unread-kinds.js';

const MAX_CAUSES = 3;

export interface Choice {
  /** One at least. */
  workloads: FoundWorkload[];
  /** One for each document that is left out and could have changed the answer. */
  warnings: string[];
}

/** The workloads to count together. Each of `picks` is `NAME`, `KIND/NAME` or `NAMESPACE/KIND/NAME`. */
export function chooseWorkloads(survey: Survey, picks: readonly string[] = []): Choice {
  const { workloads, hooks } = picks.length > 0 ? picked(survey, picks) : unpicked(survey);
  if (workloads.length === 0) throw new InvalidInput(whyNone(survey));
  const unread = survey.unread.filter(({ holds }) => picks.length === 0 || holds === 'policy');
  const created =
    workloads.length > 1 ? createdByOthers(workloads.map(({ document }) => document)) : undefined;
  const own = workloads.filter(({ document }) => !created?.has(document));
  if (own.length === 0) throw new InvalidInput('the workloads own each other in their ownerReferences');
  const latest = new Map(own.map((workload) => [identityOf(workload), workload]));
  const replaced = own.filter((workload) => latest.get(identityOf(workload)) !== workload);
  return {
    workloads: [...latest.values()],
    warnings: [
      ...unread.map(leftOutWarning),
      ...hooks.map(({ document }) => `${document.title} is a Helm hook, and is left out`),
      ...(created?.size
        ? [`counted only through the workloads that own them: ${titlesOf([...created])}`]
        : []),
      ...new Set(
        replaced.map(({ document }) => `${document.title} is given more than once, and only the last counts`),
      ),
      ...survey.documents
        .filter(isClusterRule)
        .map(({ title }) => `${title} is not used: a cluster's own are what count`),
      ...survey.documents
        .filter(isScaler)
        .map(({ title }) => `${title} is not used: the pods are counted as their manifest has them`),
    ],
  };
}

/** Applied in order, a later object takes the place of an earlier one with the same identity. */
function identityOf({ document }: FoundWorkload): unknown {
  const { group, kind, namespace, name } = document;
  return kind && name ? JSON.stringify([group, kind, namespace, name]) : document;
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
  const advice = withPods.some(({ hasFault }) => hasFault)
    ? ''
    : '. Give a kind that can be read, or its pods as {podSets: [{name, count, template}]}';
  return withPods.length > 0
    ? causesOf(withPods) + advice
    : `no pod template in ${titlesOf(documents) || 'an empty manifest'}: expected ` +
        '{spec: {containers}}, or a Pod, Deployment, StatefulSet, ReplicaSet, Job or CronJob';
}

function causesOf(unread: UnreadDocument[]): string {
  const causes = unread.slice(0, MAX_CAUSES).map(({ cause }) => cause);
  return causes.join('; ') + (unread.length > MAX_CAUSES ? '; ...' : '');
}

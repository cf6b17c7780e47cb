// What several kinds have in common: ways in which the pods that run can differ from those that are counted.
import { quoted } from '../../../invalid-input.js';
import { wholeNumberAt } from '../counts.js';
import type { ManifestDocument } from '../documents.js';
import type { Field } from '../field.js';
import type { FoundPodSet } from '../reader.js';

export function suspended(document: ManifestDocument, suspend: Field): string | false {
  return suspend.isTrue && `${document.titleOf(suspend)} is set, and the pods are counted as if it were not`;
}

/** For a field that lets the workload start with some of its pods. */
export function startsWithFewer(document: ManifestDocument, least: Field, pods: number): string | false {
  const fewest = wholeNumberAt(least);
  if (!fewest || fewest >= pods) return false;
  return `${document.titleOf(least)} lets it start with ${fewest} of ${pods} pods, and all are counted`;
}

export function startsInOrder(document: ManifestDocument, order: Field): string {
  return `${document.titleOf(order)} orders the start of the pods, and all are counted as running at once`;
}

export function scales(document: ManifestDocument, policy: Field, counted: string): string {
  return `${document.titleOf(policy)} may change the number of pods, and ${counted} counted`;
}

export function queued(queue: Field): string | undefined {
  return queue.text && `queue: whether ${quoted(queue.text)} admits the pods`;
}

/** Volcano's `networkTopology`, which is for all the pods of a job. Without a tier it binds nothing. */
export function volcanoTopology(networkTopology: Field): Pick<FoundPodSet, 'topology' | 'notEvaluated'> {
  if (!networkTopology.isSet) return {};
  const highest = networkTopology.at('highestTierAllowed');
  const [tier, tierName] = [
    wholeNumberAt(highest),
    networkTopology.at('highestTierName').text?.slice(0, 253),
  ];
  const within = highest.isSet ? tier !== undefined && { tier } : tierName && { tierName };
  return within && (networkTopology.at('mode').text ?? 'hard') === 'hard'
    ? { topology: { within, group: networkTopology.path().join() } }
    : { notEvaluated: ['topology: a networkTopology that is soft, or names no tier'] };
}

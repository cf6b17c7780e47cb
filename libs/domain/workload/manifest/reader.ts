import { InvalidInput } from '../../invalid-input.js';
import type { Labels, ResourceList } from '../../kubernetes/objects.js';
import type { TopologyLevel } from '../topology.js';
import type { Count } from './counts.js';
import type { ManifestDocument } from './documents.js';
import type { Field } from './field.js';
import type { PodDraft } from './pod-draft.js';
import type { Shape } from './shapes.js';

export const MAX_POD_SETS = 100;

/** Knows where one kind keeps its pods. */
export interface Reader {
  shape: Shape;
  /** Undefined if the document has no pods after all. Throws InvalidInput if they cannot be made out. */
  read(document: ManifestDocument, find: FindDocument): Reading | undefined;
}

/** Looks for another document of the same input. */
export type FindDocument = (kind: string, name: string, namespace?: string) => ManifestDocument | undefined;

/** Sentences, where `false` stands for one that does not apply. */
export type Notes = (string | false | undefined)[];

export interface Reading {
  podSets: FoundPodSet[];
  /** Other documents that are part of this workload, and so are not workloads of their own. */
  parts?: ManifestDocument[];
  /** Objects inside the document, which its controller creates. */
  embedded?: ManifestDocument[];
  /** What to look through for unknown fields, besides the document itself. */
  alsoCheck?: { document: ManifestDocument; field?: Field; shape?: Shape }[];
  /** A gang's pods must all be in one cluster. An Indexed Job numbers its pods from 0 in each. */
  cohesion?: 'gang' | 'indexed';
  warnings?: Notes;
  /** Of all its pod sets. */
  notEvaluated?: Notes;
}

export interface FoundPodSet {
  /** By default, the document's. */
  name?: string;
  count: Count;
  /** `{metadata?, spec}`, not validated yet. */
  template: Field;
  /** The embedded object that the pods belong to. */
  owner?: ManifestDocument;
  /** Does to the template what the kind's controller does. Throws InvalidInput. */
  complete?: (pod: PodDraft) => void;
  /** What the controller gives to pods whose template does not say. */
  defaults?: { schedulerName?: string; priorityClassName?: string };
  /** The controller's labels that tell this pod set from the others. */
  roleLabels?: Labels;
  /** Its other labels, such as the owner's name. Undefined for a value that it makes up, or varies by pod. */
  instanceLabels?: Record<string, string | undefined>;
  /** The labels and annotations of the objects between the document and the pod, such as a job template. */
  marks?: Field[];
  /** The one that the controller adds unless it is configured otherwise. */
  initContainer?: { name: string; requests: ResourceList };
  /** Whether the controller adds container ports. */
  getsPorts?: boolean;
  /** What the kind's own fields ask for. Pod sets with the same `group` share their domain. */
  topology?: { within: TopologyLevel; group?: string };
  /** Kueue admits the pods in several parts, and so a required topology holds for each part by itself. */
  queuedInParts?: boolean;
  /** Pod sets with the same one are a single pod set to Kueue. */
  kueuePodSet?: string;
  notEvaluated?: Notes;
}

/** The items of a list in which each stands for a pod set, or for a change to some. */
export function boundedItems(document: ManifestDocument, list: Field, noun?: string): Field[] {
  if (list.length <= MAX_POD_SETS) return list.items();
  throw tooMany(document, noun);
}

export function tooMany({ title }: ManifestDocument, noun = 'pod sets'): InvalidInput {
  return new InvalidInput(`${title} has more than ${MAX_POD_SETS} ${noun}`);
}

export function missingPart({ title }: ManifestDocument, kind: string, name: string): InvalidInput {
  return new InvalidInput(
    `${title} takes its pods from ${`${kind} ${name}`.slice(0, 320)}, which is not given`,
  );
}

export function sentencesOf(notes: Notes = []): string[] {
  return notes.filter((note) => typeof note === 'string');
}

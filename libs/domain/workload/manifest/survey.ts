import { InvalidInput } from '../../invalid-input.js';
import { holdsContainers, holdsRequests } from './holds-containers.js';
import type { ManifestDocument } from './documents.js';
import type { FindDocument, Reading } from './reader.js';
import { isOperatorKind, lacksGroup, readerOf } from './readers.js';
import { isPlacementPolicy, isUnreadWorkload } from './unread-kinds.js';

export interface FoundWorkload extends Reading {
  document: ManifestDocument;
}

/** A document that could change the answer, and cannot be used. */
export interface UnreadDocument {
  document: ManifestDocument;
  /** `containers` is any other document that holds some, or their requests. It may start no pod at all. */
  holds: 'workload' | 'policy' | 'containers';
  /** A sentence that names the document. */
  cause: string;
  /** Its kind has a reader, and the cause is in the document. */
  hasFault?: boolean;
}

/** What an input holds. Services, Secrets and the like are in `documents` alone. */
export interface Survey {
  documents: readonly ManifestDocument[];
  workloads: FoundWorkload[];
  unread: UnreadDocument[];
}

/** Past `podSetLimit`, no more of the kinds that can have many pod sets are read. */
export function surveyOf(documents: readonly ManifestDocument[], podSetLimit = Infinity): Survey {
  const survey: Survey = { documents, workloads: [], unread: [] };
  const find = finderAmong(documents);
  let podSets = 0;
  for (const document of documents) {
    try {
      if (podSets > podSetLimit && isOperatorKind(document))
        throw new InvalidInput(`${document.title} comes after more than ${podSetLimit} pod sets`);
      const reading = readerOf(document).read(document, find);
      podSets += reading?.podSets.length ?? 0;
      if (reading) survey.workloads.push({ ...reading, document });
      else survey.unread.push(...whyUnread(document));
    } catch (error) {
      if (!(error instanceof InvalidInput)) throw error;
      survey.unread.push({ document, holds: 'workload', cause: error.message, hasFault: true });
    }
  }
  const parts = new Set(survey.workloads.flatMap(({ parts = [] }) => parts));
  return { ...survey, unread: survey.unread.filter(({ document }) => !parts.has(document)) };
}

function whyUnread(document: ManifestDocument): UnreadDocument[] {
  const unread = (holds: UnreadDocument['holds'], predicate: string): UnreadDocument[] => [
    { document, holds, cause: `${document.title} ${predicate}` },
  ];
  if (lacksGroup(document)) return unread('workload', 'names no API group in its apiVersion');
  if (isUnreadWorkload(document)) return unread('workload', 'is a kind of workload that cannot be read');
  if (isPlacementPolicy(document)) return unread('policy', 'is a placement policy');
  if (document.kind?.endsWith('TrainingRuntime'))
    return unread('containers', 'has no TrainJob that names it');
  if (holdsContainers(document.root)) return unread('containers', 'holds containers that cannot be read');
  return holdsRequests(document) ? unread('containers', 'states requests for pods that cannot be read') : [];
}

/** A document without a namespace goes wherever the others are applied, so it is in reach of them all. */
function finderAmong(documents: readonly ManifestDocument[]): FindDocument {
  let index: Map<string, ManifestDocument> | undefined;
  return (kind, name, namespace = '*') => {
    index ??= new Map(
      documents.flatMap((each) =>
        [each.namespace ?? '', '*'].map((scope) => [`${scope}/${each.kind}/${each.name}`, each] as const),
      ),
    );
    return index.get(`${namespace}/${kind}/${name}`) ?? index.get(`/${kind}/${name}`);
  };
}

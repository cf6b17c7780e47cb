import { holdsContainers } from './holds-containers.js';
import type { ManifestDocument } from './documents.js';
import type { FindDocument, Reading } from './reader.js';
import { readerOf } from './readers.js';
import { isPlacementPolicy, isUnreadWorkload } from './unread-kinds.js';

export interface FoundWorkload extends Reading {
  document: ManifestDocument;
}

/** A document that could change the answer, and cannot be used. */
export interface UnreadDocument {
  document: ManifestDocument;
  /** `containers` is any other document that holds some. It may start no pod at all. */
  holds: 'workload' | 'policy' | 'containers';
  /** A sentence that names the document. */
  cause: string;
}

/** What an input holds. Services, Secrets and the like are in `documents` alone. */
export interface Survey {
  documents: readonly ManifestDocument[];
  workloads: FoundWorkload[];
  unread: UnreadDocument[];
}

export function surveyOf(documents: readonly ManifestDocument[]): Survey {
  const survey: Survey = { documents, workloads: [], unread: [] };
  const find = finderAmong(documents);
  for (const document of documents) {
    const reading = readerOf(document).read(document, find);
    const unread = (holds: UnreadDocument['holds'], predicate: string): void => {
      survey.unread.push({ document, holds, cause: `${document.title} ${predicate}` });
    };
    if (reading?.lacks) unread('workload', `takes its pods from ${reading.lacks}, which is not given`);
    else if (reading) survey.workloads.push({ ...reading, document });
    else if (isUnreadWorkload(document)) unread('workload', 'is a kind of workload that cannot be read');
    else if (isPlacementPolicy(document)) unread('policy', 'is a placement policy');
    else if (holdsContainers(document.root)) unread('containers', 'holds containers that cannot be read');
  }
  return survey;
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

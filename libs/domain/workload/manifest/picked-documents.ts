import type { ManifestDocument } from './documents.js';
import type { FoundWorkload, Survey } from './survey.js';

const CLAIMS_AND_CLASSES: unknown[] = [
  'PersistentVolume',
  'PersistentVolumeClaim',
  'PriorityClass',
  'ResourceClaim',
  'ResourceClaimTemplate',
  'StorageClass',
];

export function isNamespace({ kind, group, name }: ManifestDocument): boolean {
  return kind === 'Namespace' && group === '' && name !== undefined;
}

export function isRuntimeClass({ kind, group }: ManifestDocument): boolean {
  return kind === 'RuntimeClass' && (group === '' || group === 'node.k8s.io');
}

/** What the hub needs to count these workloads: their own documents, and the claims and classes. Secrets are not among them. */
export function documentsFor(workloads: readonly FoundWorkload[], survey: Survey): ManifestDocument[] {
  const own = workloads.flatMap(({ document, parts = [] }) => [document, ...parts]);
  const beside = survey.documents.filter(
    (document) =>
      CLAIMS_AND_CLASSES.includes(document.kind) || isNamespace(document) || isRuntimeClass(document),
  );
  return [...new Set([...own, ...beside])];
}

/** As a request's `workload`. */
export function manifestOf(documents: readonly ManifestDocument[]): object {
  const manifests = documents.map(({ root }) => root.value as object);
  return manifests.length === 1 ? manifests[0]! : manifests;
}

// The API server's NamespaceLifecycle admission plugin, and the signs that a namespace gives of others.
import { type Namespace, PERMANENT_NAMESPACES } from '../../kubernetes/class-objects.js';
import { LabelMatcher } from '../../kubernetes/label-matcher.js';
import { type AdmissionStep, refused } from './admitted.js';
import type { ClusterObjects } from './cluster-objects.js';
import { namespaceNotes } from './namespace-notes.js';

const NAMESPACED = [
  'resourceQuotas',
  'limitRanges',
  'resourceClaimTemplates',
  'resourceClaims',
  'persistentVolumeClaims',
] as const;
const ANY_LABELS = LabelMatcher.of([]);

export const namespaceLifecycle: AdmissionStep = (admitted, objects) => {
  const { namespace: name, namespaceGiven, namespaceObject: given } = admitted.podSet;
  if (!namespaceGiven) return admitted;
  const namespaces = objects.peek('namespaces');
  const existing = namespaces?.get(name);
  if (existing?.status?.phase === 'Terminating') {
    objects.read('namespaces');
    return refused(admitted, `namespace ${name} is being deleted`);
  }

  const namespace = existing && given ? applied(given, existing) : (existing ?? given);
  if (namespace) {
    const notes = namespaceNotes(namespace, admitted);
    for (const note of notes) objects.notEvaluated.add(note);
    // An old list does not age an answer that would have been the same without the list.
    if (existing && notes.length > 0) objects.read('namespaces');
    else if (!given && objects.contents.errors.namespaces && !isInUse(name, objects))
      objects.read('namespaces');
    return admitted;
  }
  // Pods can be reported a moment before their namespace.
  if (isInUse(name, objects)) return admitted;
  objects.read('namespaces');
  return namespaces ? refused(admitted, `the cluster has no namespace ${name}`) : admitted;
};

function applied({ metadata: given }: Namespace, { metadata }: Namespace): Namespace {
  const labels = { ...metadata.labels, ...given.labels };
  return {
    metadata: { ...metadata, labels, annotations: { ...metadata.annotations, ...given.annotations } },
  };
}

/** Whether other sections show that the namespace exists. */
function isInUse(name: string, objects: ClusterObjects): boolean {
  return (
    PERMANENT_NAMESPACES.includes(name) ||
    Boolean(objects.contents.state?.value.pods.costOfMatching(ANY_LABELS, new Set([name]))) ||
    NAMESPACED.some((section) => objects.peek(section)?.inNamespace(name).length)
  );
}

// `kubectl get all` prints a Deployment, its ReplicaSets and their Pods, which are all the same pods.
import type { ManifestDocument } from './documents.js';

/** These are named after their own owner, with a suffix, so a Pod can be traced to that without them. */
const OWNER_KINDS = new Map<string | undefined, string>([
  ['ReplicaSet', 'Deployment'],
  ['Job', 'CronJob'],
]);

/** Those of the documents that another of them has created. */
export function createdByOthers(documents: readonly ManifestDocument[]): Set<ManifestDocument> {
  const given = new Set(documents.map(({ namespace, kind, name }) => `${namespace}/${kind}/${name}`));
  const isCreated = ({ root, namespace }: ManifestDocument): boolean =>
    root
      .at('metadata', 'ownerReferences')
      .items()
      .some((reference) => {
        const [kind, name = ''] = [reference.at('kind').text, reference.at('name').text];
        const above = OWNER_KINDS.get(kind);
        return (
          given.has(`${namespace}/${kind}/${name}`) ||
          (above !== undefined && given.has(`${namespace}/${above}/${name.slice(0, name.lastIndexOf('-'))}`))
        );
      });
  return new Set(documents.filter(isCreated));
}

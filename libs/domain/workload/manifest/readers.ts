// To read another kind, write a Reader in custom-kinds.ts, and take the kind off the list in unread-kinds.ts.
import { BUILT_IN_KINDS, POD } from './built-in-kinds.js';
import { CUSTOM_KINDS, POD_SETS } from './custom-kinds.js';
import type { ManifestDocument } from './documents.js';
import { GENERIC_KIND } from './generic-kind.js';
import type { Reader } from './reader.js';

export function readerOf({ root, kind, group, isBuiltIn }: ManifestDocument): Reader {
  if (kind !== undefined) {
    return (isBuiltIn ? BUILT_IN_KINDS.get(kind) : CUSTOM_KINDS.get(`${group}/${kind}`)) ?? GENERIC_KIND;
  }
  if (root.at('podSets').isSet) return POD_SETS;
  // Only without a kind is this a bare template: Prometheus, for one, lists extra containers in its own spec.
  return root.at('spec', 'containers').value === undefined ? GENERIC_KIND : POD;
}

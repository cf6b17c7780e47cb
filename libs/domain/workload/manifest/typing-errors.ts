import { quoted } from '../../invalid-input.js';
import { BUILT_IN_KINDS } from './built-in-kinds.js';
import type { ManifestDocument } from './documents.js';
import { readerOf } from './readers.js';
import { nearestName } from './spelling.js';
import type { FoundWorkload } from './survey.js';
import { type FieldReport, unknownFields } from './unknown-fields.js';

/** One report for each of the workload's objects. */
export function typingErrorsOf({ document, alsoCheck = [] }: FoundWorkload): FieldReport[] {
  return [
    typingErrorsIn(document),
    ...alsoCheck.map((each) =>
      each.shape ? unknownFields(each.document, each.shape, each.field) : typingErrorsIn(each.document),
    ),
  ];
}

export function typingErrorsIn(document: ManifestDocument): FieldReport {
  const { root, kind, isBuiltIn } = document;
  // Read as a custom kind, a `Daemonset` would fit many times on one node.
  const meant = kind && isBuiltIn && !BUILT_IN_KINDS.has(kind) && nearestName(kind, BUILT_IN_KINDS.keys());
  if (!meant) return unknownFields(document, readerOf(document).shape);
  const message = `unknown kind ${quoted(kind)}: did you mean ${quoted(meant)}?`;
  return { faults: [{ field: root.at('kind'), message }], warnings: [] };
}

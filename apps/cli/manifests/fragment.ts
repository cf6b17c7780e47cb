/** What the parsers hand on. A long list comes in several fragments, so that it is never held whole. */
export interface Fragment {
  /** The document as far as it has been read, without the items of a list. */
  document: unknown;
  /** The next items, if the document is a list. */
  items?: unknown[];
  /** The list is a bare array, so no kind will follow its items. */
  isBare?: boolean;
  /** Whether the document ends here. */
  last: boolean;
  /** Nothing shows that the document is whole: it is YAML, and stops in the middle of a line. */
  unterminated?: boolean;
}

/** The most text that is held at once: one object, or a YAML list that is not in block style. */
export const MAX_OBJECT_LENGTH = 32 * 2 ** 20;
export const TOO_LARGE = 'an object is larger than 32 MiB';

export function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

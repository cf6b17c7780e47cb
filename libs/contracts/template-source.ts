import type { z } from 'zod';
import type { ManifestDocument } from '#domain/workload/manifest/documents.js';
import type { Field } from '#domain/workload/manifest/field.js';

/** Where a pod template was found, for those that complete it from what stands beside it. */
export interface TemplateSource {
  /** The object that holds the template. */
  document: ManifestDocument;
  /** Every object of the input. */
  documents: readonly ManifestDocument[];
  /** Validates a value of a document. What is wrong with it fails the request, naming the document and the field. */
  parse<T>(this: void, schema: z.ZodType<T>, field: Field, document: ManifestDocument): T | undefined;
  /** For what was given and is not used. */
  warn(this: void, warning: string): void;
}

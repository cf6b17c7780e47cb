import { parseAllDocuments, visit } from 'yaml';

const MAX_LENGTH = 2 ** 20;
const PRIVATE_KINDS: unknown[] = ['Secret', 'ConfigMap'];

/** YAML or JSON as the hub takes it. Secrets and ConfigMaps pasted with the workload never leave the page. */
export function parseManifest(text: string): object {
  if (text.length > MAX_LENGTH) throw new Error('The manifest is larger than 1 MiB.');
  // The check for repeated keys is quadratic, and kubectl lets the last one win too.
  const documents = parseAllDocuments(text, { merge: true, uniqueKeys: false })
    .flatMap((document): unknown[] => {
      const [error] = document.errors;
      if (error) throw new Error(`Invalid YAML: ${error.message.split(':\n')[0]}`);
      visit(document, {
        // A label of 1.10 is not 1.1, and a large quantity must not be rounded.
        Scalar(_key, scalar) {
          if (typeof scalar.value === 'number' && String(scalar.value) !== scalar.source)
            scalar.value = scalar.source;
        },
      });
      const value = document.toJS() as { items?: unknown } | null;
      return Array.isArray(value?.items) ? (value.items as unknown[]) : [value].flat();
    })
    .filter((value): value is { kind?: unknown } => typeof value === 'object' && value !== null)
    .filter(({ kind }) => !PRIVATE_KINDS.includes(kind));
  if (documents.length === 0) {
    throw new Error('No workload here. Paste a Deployment, StatefulSet, Job, CronJob, Pod or pod template.');
  }
  return documents.length === 1 ? documents[0]! : documents;
}

import {
  CORE_SCHEMA,
  defineScalarTag,
  floatCoreTag,
  intCoreTag,
  loadAll,
  mergeTag,
  NOT_RESOLVED,
  YAMLException,
} from 'js-yaml';

const MAX_LENGTH = 2 ** 20;
const PRIVATE_KINDS: unknown[] = ['Secret', 'ConfigMap'];
const MAX_VALUES = 1_000_000;

// A label of 1.10 is not 1.1, and a large quantity must not be rounded.
const schema = CORE_SCHEMA.withTags(
  mergeTag,
  [intCoreTag, floatCoreTag].map((tag) =>
    defineScalarTag(tag.tagName, {
      ...tag,
      resolve(source, ...rest) {
        const number = tag.resolve(source, ...rest);
        return number === NOT_RESOLVED || String(number) === source ? number : source;
      },
    }),
  ),
);

/** YAML or JSON as the hub takes it. Secrets and ConfigMaps pasted with the workload never leave the page. */
export function parseManifest(text: string): object {
  if (text.length > MAX_LENGTH) throw new Error('The manifest is larger than 1 MiB.');
  const documents = parseYaml(text)
    .flatMap((value): unknown[] => {
      const items = (value as { items?: unknown } | null)?.items;
      return Array.isArray(items) ? (items as unknown[]) : [value].flat();
    })
    .filter((value): value is { kind?: unknown } => typeof value === 'object' && value !== null)
    .filter(({ kind }) => !PRIVATE_KINDS.includes(kind));
  if (documents.length === 0) {
    throw new Error('No workload here. Paste a Deployment, StatefulSet, Job, CronJob, Pod or pod template.');
  }
  return documents.length === 1 ? documents[0]! : documents;
}

function parseYaml(text: string): unknown[] {
  let documents: unknown[];
  try {
    // `json` lets the last of two equal keys win, as kubectl does.
    documents = loadAll(text, { schema, json: true });
  } catch (cause) {
    if (!(cause instanceof YAMLException)) throw cause;
    const { line = 0, column = 0 } = cause.mark ?? {};
    throw new Error(`Invalid YAML: ${cause.reason} at line ${line + 1}, column ${column + 1}`, { cause });
  }
  // Aliases let a few lines stand for billions of values.
  const values = [...documents];
  for (const value of values) {
    if (values.length > MAX_VALUES) throw new Error('Invalid YAML: its aliases expand to too much.');
    if (typeof value === 'object' && value) for (const inner of Object.values(value)) values.push(inner);
  }
  return documents;
}

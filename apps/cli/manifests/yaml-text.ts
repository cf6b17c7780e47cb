import { createRequire } from 'node:module';
import { MAX_DEPTH, numberAsWritten } from './fragment.js';

// The package's CommonJS build parses more than twice as fast as its ES module.
const {
  CORE_SCHEMA,
  defineScalarTag,
  floatCoreTag,
  intCoreTag,
  loadAll,
  mergeTag,
  NOT_RESOLVED,
  YAMLException,
} = createRequire(import.meta.url)('js-yaml') as typeof import('js-yaml');

const MAX_ALIASED_VALUES = 1_000_000;

const schema = CORE_SCHEMA.withTags(
  mergeTag,
  [intCoreTag, floatCoreTag].map((tag) =>
    defineScalarTag(tag.tagName, {
      ...tag,
      resolve: (source, ...rest) =>
        tag.resolve(source, ...rest) === NOT_RESOLVED ? NOT_RESOLVED : numberAsWritten(source),
    }),
  ),
);

/** The documents in `text`, which starts at line `firstLine` of its file. */
export function parseYaml(text: string, firstLine: number): unknown[] {
  let documents: unknown[];
  try {
    documents = loadAll(text, { schema, maxDepth: MAX_DEPTH });
  } catch (cause) {
    if (!(cause instanceof YAMLException)) throw cause;
    throw new Error(`invalid YAML at line ${firstLine + (cause.mark?.line ?? 0)}: ${cause.reason}`, {
      cause,
    });
  }
  if (text.includes('&')) checkExpansion(documents, text.length + MAX_ALIASED_VALUES);
  return documents;
}

/** Aliases let a few lines stand for billions of values, or for an endless nesting. */
function checkExpansion(root: unknown, budget: number): void {
  const visit = (value: unknown, depth: number): void => {
    if (--budget < 0 || depth > MAX_DEPTH) throw new Error('YAML aliases expand to too much');
    if (typeof value === 'object' && value) for (const inner of Object.values(value)) visit(inner, depth + 1);
  };
  visit(root, 0);
}

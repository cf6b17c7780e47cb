import {
  constructFromEvents,
  CORE_SCHEMA,
  defineScalarTag,
  EVENT_ID,
  floatCoreTag,
  getScalarValue,
  intCoreTag,
  mergeTag,
  NOT_RESOLVED,
  parseEvents,
  SCALAR_STYLE,
  YAMLException,
} from 'js-yaml';
import { MissingSeparators } from '#domain/manifests/repeated-keys.js';
import { firstWarnings } from '#domain/manifests/warning-limit.js';
import { YamlParser } from '#domain/manifests/yaml-parser.js';

const MAX_LENGTH = 2 ** 20;
const PRIVATE_KINDS: unknown[] = ['Secret', 'ConfigMap'];

// Named one by one, so that the rest of the library stays out of the page.
const parser = new YamlParser({
  constructFromEvents,
  CORE_SCHEMA,
  defineScalarTag,
  EVENT_ID,
  floatCoreTag,
  getScalarValue,
  intCoreTag,
  mergeTag,
  NOT_RESOLVED,
  parseEvents,
  SCALAR_STYLE,
  YAMLException,
});

/** YAML or JSON as the hub takes it. Secrets and ConfigMaps pasted with the workload never leave the page. */
export function parseManifest(text: string, warn: (message: string) => void): object {
  if (text.length > MAX_LENGTH) throw new Error('The manifest is larger than 1 MiB.');
  const documents = documentsIn(text.replace(/^\ufeff/, ''), firstWarnings(warn))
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

function documentsIn(text: string, warn: (message: string) => void): unknown[] {
  const separators = new MissingSeparators(warn);
  const parts = [{ text: '', firstLine: 1, warn }];
  for (const [index, line] of text.split(/(?<=\n)/).entries()) {
    if (separators.isBefore(line, index + 1)) parts.push({ text: '', firstLine: index + 1, warn });
    parts.at(-1)!.text += line;
  }
  return parts.flatMap((part) => parser.documents(part));
}

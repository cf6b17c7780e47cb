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
import { chooseWorkloads } from '#domain/workload/manifest/choose.js';
import { documentsOf } from '#domain/workload/manifest/documents.js';
import { documentsFor, manifestOf } from '#domain/workload/manifest/picked-documents.js';
import { surveyOf } from '#domain/workload/manifest/survey.js';
import { boundedWarnings } from '#domain/workload/written-workload.js';

const MAX_LENGTH = 2 ** 20;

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

export interface PastedManifest {
  /** A title for each workload that it holds. */
  workloads: string[];
  /** What to send for all of them but those at these indexes. Secrets and other kinds that do not count are never in it. */
  without: (leftOut: readonly number[]) => object;
}

/** Takes YAML or JSON. `warn` also gets what is left out and could change the answer. */
export function readManifest(text: string, warn: (message: string) => void): PastedManifest {
  if (text.length > MAX_LENGTH) throw new Error('The manifest is larger than 1 MiB.');
  const objects = documentsIn(text.replace(/^\ufeff/, ''), firstWarnings(warn))
    .flat()
    .filter((value) => typeof value === 'object' && value !== null);
  if (objects.length === 0) {
    throw new Error('No workload here. Paste a Deployment, StatefulSet, Job, CronJob, Pod or pod template.');
  }
  const survey = surveyOf(documentsOf(objects));
  const { workloads, warnings } = chooseWorkloads(survey);
  for (const warning of boundedWarnings(warnings)) warn(warning);
  return {
    workloads: workloads.map(({ document: { title, namespace } }) =>
      namespace ? `${title} in ${namespace}` : title,
    ),
    without(leftOut) {
      const picked = workloads.filter((_workload, index) => !leftOut.includes(index));
      if (picked.length === 0) throw new Error('Pick at least one workload.');
      return manifestOf(documentsFor(picked, survey));
    },
  };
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

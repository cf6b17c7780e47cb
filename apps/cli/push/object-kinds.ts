import { quoted } from '#domain/invalid-input.js';
import { descriptorOf, OBJECT_SECTIONS, type SectionName } from '#domain/snapshot/sections.js';
import { isRecord } from '../manifests/fragment.js';
import type { Manifest } from '../manifests/read.js';
import { nameOf } from './inventory.js';

const KIND = /^[A-Za-z][-A-Za-z0-9]*$/;

/** The API group counts, if one is given: Longhorn and Calico have a Node kind too. So does the name of a ConfigMap. */
export function sectionOf(apiVersion: unknown, kind: string, objectName?: string): SectionName | undefined {
  const group = typeof apiVersion === 'string' ? apiVersion.replace(/\/?[^/]*$/, '') : '';
  return OBJECT_SECTIONS.find((name) => {
    const resource = descriptorOf(name).resource!;
    if (resource.only && objectName?.split('/').at(-1) !== resource.only.name) return false;
    return resource.kind === kind && (group === '' || group === resource.group);
  });
}

/** Client libraries save objects without `kind`. `expected` is the section that the file's name gives. */
export function inferredKind(object: Manifest, expected: SectionName | undefined): string | undefined {
  const { metadata, spec, status } = object;
  if (!isRecord(metadata) || metadata.name == null) return undefined;
  // These have the names of nodes and pods, and are often saved under the same file names.
  if ('window' in object) return 'containers' in object ? 'PodMetrics' : 'NodeMetrics';
  if (isRecord(spec) && Array.isArray(spec.containers)) return 'Pod';
  const room = isRecord(status) && (status.allocatable ?? status.capacity);
  if (isRecord(room) && 'cpu' in room) return 'Node';
  if (!expected || expected === 'nodes' || expected === 'pods') return undefined;
  return descriptorOf(expected).resource!.kind;
}

/** Why an object of no section cannot just be passed over. A misspelt pod must not quietly free its node. */
export function kindFault(object: Manifest, position: number): string | undefined {
  const { kind, apiVersion } = object;
  const called = (): string => `object ${nameOf(object) ?? `number ${position}`}`;
  if (typeof kind !== 'string' || !kind) return `${called()} has no kind, and its fields do not show one`;
  const isMisspelt = !KIND.test(kind) || (/^(node|pod)s?$/i.test(kind) && (apiVersion ?? 'v1') === 'v1');
  return isMisspelt ? `${called()}: ${quoted(kind)} is not a kind (such as Node or Pod)` : undefined;
}

const JSON_KIND =
  /(?:"apiVersion":\s*"([^"]*)",\s*)?"kind":\s*"(?!List")(\w+)"(?:,\s*"apiVersion":\s*"([^"]*)")?/;
const YAML_KIND = /^(?:(?:[- ] )?apiVersion: (\S+)\r?\n)?(?:[- ] )?kind: (\w+)/gm;

/** The sections of which text that does not parse set out to hold objects. */
export function announcedSections(start: string): SectionName[] {
  // In JSON only the first kind is sure to be an object's own. In YAML the indentation tells.
  const matches = /^\s*[{[]/.test(start) ? [JSON_KIND.exec(start)] : [...start.matchAll(YAML_KIND)];
  return matches.flatMap(
    (match) => (match && sectionOf(match[1] ?? match[3], match[2]!.replace(/List$/, ''))) ?? [],
  );
}

import { describeFieldErrors, fieldErrors } from '#contracts/problem.js';
import { itemSchema } from '#contracts/snapshot.js';
import { quoted } from '#domain/invalid-input.js';
import type { Pod } from '#domain/kubernetes/objects.js';
import { CutWarnings } from '#domain/snapshot/cut-warnings.js';
import { PodGrouper } from '#domain/snapshot/identical-pods.js';
import {
  descriptorOf,
  mapSections,
  type SectionItems,
  type SectionName,
  OBJECT_SECTIONS,
} from '#domain/snapshot/sections.js';
import { isRecord } from '../manifests/fragment.js';
import type { Manifest } from '../manifests/read.js';

const KIND = /^[A-Za-z][-A-Za-z0-9]*$/;
const SCHEMAS = mapSections((name) => ({
  written: itemSchema(name),
  stored: itemSchema(name, { isStored: true }),
}));

/** The API group counts, if one is given: Longhorn and Calico have a Node kind too. */
export function sectionOf(apiVersion: unknown, kind: string): SectionName | undefined {
  const group = typeof apiVersion === 'string' ? apiVersion.replace(/\/?[^/]*$/, '') : '';
  return OBJECT_SECTIONS.find((name) => {
    const resource = descriptorOf(name).resource!;
    return resource.kind === kind && (group === '' || group === resource.group);
  });
}

/** A cluster's objects, each validated, counted once and cut down to its scheduling fields as it is added. */
export class Inventory {
  readonly cuts = new CutWarnings();
  /** How many objects each section has. A section that the input says nothing about is absent. */
  readonly counts = new Map<SectionName, number>();
  readonly passedOver = new Map<string, number>();
  repeats = 0;
  private readonly pods = new PodGrouper();
  private readonly objects = mapSections((): SectionItems[SectionName][] => []);
  private readonly seen = new Set<string>();

  /** `position` names an object that has no name. */
  add(manifest: Manifest, position: number): void {
    const { kind, apiVersion } = manifest;
    const name = nameOf(manifest);
    const called = name ?? `number ${position}`;
    if (typeof kind !== 'string' || !kind) throw new Error(`object ${called} has no kind`);
    const section = sectionOf(apiVersion, kind);
    if (!section) {
      // A misspelt pod must not quietly free its node.
      if (!KIND.test(kind) || (/^(node|pod)s?$/i.test(kind) && (apiVersion ?? 'v1') === 'v1')) {
        throw new Error(`object ${called}: ${quoted(kind)} is not a kind (such as Node or Pod)`);
      }
      this.passedOver.set(detached(kind), (this.passedOver.get(kind) ?? 0) + 1);
      return;
    }
    if (name !== undefined && !this.isNew(`${kind} ${name}`)) return;
    const { written, stored } = SCHEMAS[section];
    const { data, error } = written.safeParse(manifest);
    // The schema for stored objects is the more lenient, and the other's messages are the clearer.
    const valid = data ?? (isStored(manifest) ? stored.safeParse(manifest).data : undefined);
    if (error && !valid) throw new Error(`${kind} ${called}: ${describeFieldErrors(fieldErrors(error))}`);
    const object = detached(valid) as SectionItems[SectionName];
    this.counts.set(section, (this.counts.get(section) ?? 0) + 1);
    const onCut = this.cuts.about(section, object);
    if (section === 'pods') this.pods.add(object as Pod, onCut);
    else this.objects[section].push(descriptorOf(section).trim(object, onCut));
  }

  items<Name extends SectionName>(section: Name): SectionItems[Name][] {
    return (section === 'pods' ? this.pods.groups() : this.objects[section]) as SectionItems[Name][];
  }

  /** Records that the input covers this section, even if it has no object for it. */
  markListed(section: SectionName): void {
    this.counts.set(section, this.counts.get(section) ?? 0);
  }

  private isNew(key: string): boolean {
    const isRepeat = this.seen.has(key);
    if (isRepeat) this.repeats++;
    else this.seen.add(detached(key));
    return !isRepeat;
  }
}

export function isStored({ metadata }: Manifest): boolean {
  return isRecord(metadata) && 'resourceVersion' in metadata;
}

function nameOf({ metadata }: Manifest): string | undefined {
  if (!isRecord(metadata)) return undefined;
  const [namespace, name] = [metadata.namespace, metadata.name].map((part) =>
    typeof part === 'string' || typeof part === 'number' ? String(part) : '',
  );
  return name ? (namespace ? `${namespace}/${name}` : name) : undefined;
}

/** A parser's strings are slices of its input, and keeping one would keep that whole stretch of the file. */
function detached<T>(value: T): T {
  return JSON.parse(JSON.stringify(value)) as T;
}

import { describeFieldErrors, fieldErrors } from '#contracts/problem.js';
import { itemSchema } from '#contracts/snapshot.js';
import type { Pod } from '#domain/kubernetes/objects.js';
import { CutWarnings } from '#domain/snapshot/cut-warnings.js';
import { PodGrouper } from '#domain/snapshot/identical-pods.js';
import { unsupportedVersion } from '#domain/snapshot/section-errors.js';
import {
  descriptorOf,
  mapSections,
  type SectionError,
  type SectionItems,
  type SectionName,
} from '#domain/snapshot/sections.js';
import { isRecord } from '../manifests/fragment.js';
import type { Manifest } from '../manifests/read.js';
import { TooLarge } from './dump-file.js';
import { NamespaceCoverage } from './namespace-coverage.js';
import { isSeparable } from './separable.js';

const MAX_OBJECTS = 5_000_000;
const SCHEMAS = mapSections((name) => ({
  written: itemSchema(name),
  stored: itemSchema(name, { isStored: true }),
}));

/** A cluster's objects, each validated, counted once and cut down to its scheduling fields as it is added. */
export class Inventory {
  readonly cuts = new CutWarnings();
  /** How many objects each section has. A section that the input says nothing about is absent. */
  readonly counts = new Map<SectionName, number>();
  readonly passedOver = new Map<string, number>();
  readonly coverage = new NamespaceCoverage();
  /** What the tool that made the dump says it could not list. */
  readonly collectionErrors = new Map<SectionName, string>();
  /** The first fault in each separable section that has one. */
  readonly faults = new Map<SectionName, SectionError>();
  repeats = 0;
  filesPassedOver = 0;
  /** Files of a section that were read only in part, or not at all. */
  damagedFiles = 0;
  private size = 0;
  private readonly pods = new PodGrouper();
  private readonly objects = mapSections((): SectionItems[SectionName][] => []);
  private readonly seen = new Set<string>();

  /** `position` names an object that has no name. */
  add(section: SectionName, manifest: Manifest, position: number): void {
    const resource = descriptorOf(section).resource!;
    const { kind, version } = resource;
    const { apiVersion } = manifest;
    if (
      isSeparable(section) &&
      typeof apiVersion === 'string' &&
      apiVersion.includes('/') &&
      !apiVersion.endsWith(`/${version}`)
    ) {
      return this.fail(section, unsupportedVersion(resource, apiVersion.slice(0, 253)));
    }
    const name = nameOf(manifest);
    const called = name ?? `number ${position}`;
    if (name !== undefined && !this.isNew(`${kind} ${name}`)) return;
    if (++this.size > MAX_OBJECTS) throw new TooLarge('holds more than 5,000,000 objects to report');
    const { written, stored } = SCHEMAS[section];
    const { data, error } = written.safeParse(manifest);
    // The schema for stored objects is the more lenient, and the other's messages are the clearer.
    const valid = data ?? (isStored(manifest) ? stored.safeParse(manifest).data : undefined);
    if (error && !valid) {
      const message = `${kind} ${called}: ${describeFieldErrors(fieldErrors(error))}`;
      if (!isSeparable(section)) throw new Error(message);
      return this.fail(section, { reason: 'Invalid', message });
    }
    const object = detached(valid) as SectionItems[SectionName];
    this.counts.set(section, (this.counts.get(section) ?? 0) + 1);
    const onCut = this.cuts.about(section, object);
    if (section === 'pods') this.pods.add(object as Pod, onCut);
    else this.objects[section].push(descriptorOf(section).trim(object, onCut));
  }

  fail(section: SectionName, error: SectionError): void {
    if (!this.faults.has(section)) this.faults.set(section, detached(error));
  }

  passOver(kind: string, count: number): void {
    this.passedOver.set(kind, (this.passedOver.get(kind) ?? 0) + count);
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

export function nameOf({ metadata }: Manifest): string | undefined {
  if (!isRecord(metadata)) return undefined;
  const [namespace, name] = [metadata.namespace, metadata.name].map((part) =>
    typeof part === 'string' || typeof part === 'number' ? String(part) : '',
  );
  return name ? (namespace ? `${namespace}/${name}` : name) : undefined;
}

/** A parser's strings are slices of its input, and keeping one would keep that whole stretch of the file. */
export function detached<T>(value: T): T {
  return JSON.parse(JSON.stringify(value)) as T;
}

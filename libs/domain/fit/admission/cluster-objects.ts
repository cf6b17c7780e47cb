import type { ClusterContents, Observed } from '../../cluster/cluster-contents.js';
import type { ObjectList } from '../../cluster/object-list.js';
import { descriptorOf, type OptionalSectionName, type SectionItems } from '../../snapshot/sections.js';

type ListOf<Name extends OptionalSectionName> = ObjectList<SectionItems[Name]>;

/** A cluster's optional sections, as one answer reads them. It records what is missing or old, and what was used. */
export class ClusterObjects {
  /** The sections that shape the answer, and so its age. */
  readonly used: Observed<unknown>[] = [];

  constructor(
    readonly contents: ClusterContents,
    readonly notEvaluated = new Set<string>(),
  ) {}

  /** For a section that the workload depends on. */
  read<Name extends OptionalSectionName>(name: Name): ListOf<Name> | undefined {
    this.noteGaps(name);
    this.use(name);
    return this.peek(name);
  }

  /** Records nothing. */
  peek<Name extends OptionalSectionName>(name: Name): ListOf<Name> | undefined {
    return this.contents[name]?.value as ListOf<Name> | undefined;
  }

  /** Makes the answer no younger than the section. */
  use(name: OptionalSectionName): void {
    const section = this.contents[name];
    if (section) this.used.push(section);
  }

  /** Says in `notEvaluated` if the section was never reported, or has failed since. */
  noteGaps(name: OptionalSectionName): void {
    const [section, error] = [this.contents[name], this.contents.errors[name]];
    if (section && !error) return;
    const gap = section ? `changes since ${section.observationTime}` : 'the cluster has not reported them';
    this.notEvaluated.add(`${kindsOf(name)}: ${gap}${error ? ` (${error.reason}: ${error.message})` : ''}`);
  }
}

/** Such as `PriorityClasses`. */
export function kindsOf(name: OptionalSectionName): string {
  const { kind = '', plural = name, only } = descriptorOf(name).resource ?? {};
  if (only) return `the contents of ${kind} ${only.name}`;
  const stem = kind.slice(0, -1);
  return stem + plural.slice(stem.length);
}

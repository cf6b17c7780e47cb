// The warnings that say which objects were cut down to the limits, and how.
import type { Pod } from '../kubernetes/objects.js';
import type { OnCut } from '../kubernetes/trim-fields.js';
import { type IdenticalPods, UNBOUND } from './identical-pods.js';
import { descriptorOf, type SectionItems, type SectionName } from './sections.js';

export const MAX_WARNINGS = 20;
export const MAX_WARNING_LENGTH = 1024;
const MAX_CUTS_NAMED = 3;
const MAX_NAME_LENGTH = 253;

/** A pod's name stays in its cluster, so its namespace, owner and node identify it. */
export function describePod({ metadata }: Pod, nodeName: string = UNBOUND): string {
  const short = (text: string): string => text.slice(0, MAX_NAME_LENGTH);
  const owner = metadata?.ownerReferences?.find(({ controller }) => controller);
  return [
    'a pod',
    owner && owner.kind !== 'Pod' && `of ${short(`${owner.kind} ${owner.name}`)}`,
    `in namespace ${short(metadata?.namespace ?? 'default')}`,
    nodeName !== UNBOUND && `on node ${short(nodeName)}`,
  ]
    .filter(Boolean)
    .join(' ');
}

export function describeObject(section: SectionName, object: SectionItems[SectionName]): string {
  const { resource, key } = descriptorOf(section);
  if (section !== 'pods') return `${resource?.kind ?? 'API'} ${key(object)}`;
  const pod = object as Partial<IdenticalPods>;
  return describePod(pod, pod.spec?.nodeName ?? pod.counts?.[0]?.[0]);
}

export function cutWarning(subject: string, cuts: string[]): string {
  const distinct = [...new Set(cuts)];
  const more = distinct.length > MAX_CUTS_NAMED ? '; and more' : '';
  return `${subject} was cut down (${distinct.slice(0, MAX_CUTS_NAMED).join('; ')}${more})`.slice(
    0,
    MAX_WARNING_LENGTH,
  );
}

/** Collects warnings up to the limit, and counts the rest. */
export class CutWarnings {
  private readonly listed: (() => string)[] = [];
  private unlisted = 0;

  /** For trimming `object`: all its cuts make one warning. */
  about(section: SectionName, object: SectionItems[SectionName]): OnCut {
    let cuts: string[] | undefined;
    return (what) => {
      if (cuts) return void cuts.push(what);
      const all = (cuts = [what]);
      this.addLater(() => cutWarning(describeObject(section, object), all));
    };
  }

  add(warning: string): void {
    this.addLater(() => warning);
  }

  addUnlisted(count: number): void {
    this.unlisted += count;
  }

  /** At most MAX_WARNINGS, of which the last may count those left out. */
  list(): string[] {
    const warnings = this.listed.map((spell) => spell());
    if (this.unlisted === 0) return warnings;
    const shown = warnings.slice(0, MAX_WARNINGS - 1);
    return [...shown, `and ${this.unlisted + warnings.length - shown.length} more objects were cut down`];
  }

  private addLater(spell: () => string): void {
    if (this.listed.length < MAX_WARNINGS) this.listed.push(spell);
    else this.unlisted++;
  }
}

import { InvalidArgumentError } from 'commander';
import type { SectionName } from '#domain/snapshot/sections.js';

/** Parses a repeatable flag that names sections, in any case and separated by commas. */
export function sectionList(
  allowed: readonly SectionName[],
): (value: string, earlier?: SectionName[]) => SectionName[] {
  return (value, earlier = []) => [
    ...earlier,
    ...(value ? value.split(',') : []).map((word) => {
      const section = allowed.find((name) => name.toLowerCase() === word.toLowerCase());
      if (!section) throw new InvalidArgumentError(`Expected some of ${allowed.join(',')}.`);
      return section;
    }),
  ];
}

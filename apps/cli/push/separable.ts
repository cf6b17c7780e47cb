import { OBJECT_SECTIONS, type SectionName } from '#domain/snapshot/sections.js';

const NEEDED_WHOLE: readonly SectionName[] = ['nodes', 'pods', 'resourceQuotas', 'limitRanges', 'hyperNodes'];
const SEPARABLE = new Set(OBJECT_SECTIONS.filter((name) => !NEEDED_WHOLE.includes(name)));

/**
 * The classes, namespaces, volumes and devices, which most dumps hold whether or not their user needs them. A fault in
 * one fails its section and not the push. Part of such a section is worse than none: what it lacks fits 0 times.
 */
export function isSeparable(section: SectionName | undefined): section is SectionName {
  return section !== undefined && SEPARABLE.has(section);
}

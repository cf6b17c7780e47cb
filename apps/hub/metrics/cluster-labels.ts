import type { Labels } from '#domain/kubernetes/objects.js';
import { sortedEntries } from '#domain/ordering.js';
import { escapedLabel } from './exported-resources.js';

/**
 * A cluster's labels as a series's, each with a comma in front: `example.com/tier` becomes `label_example_com_tier`.
 * Of keys that come to the same name, the later ones in order get `_conflict2` and so on.
 */
export function clusterLabels(labels: Labels): string {
  const names = new Set<string>();
  let text = '';
  for (const [key, value] of sortedEntries(Object.entries(labels))) {
    const plain = `label_${key.replace(/\W/g, '_')}`;
    let name = plain;
    for (let conflict = 2; names.has(name); conflict++) name = `${plain}_conflict${conflict}`;
    names.add(name);
    text += `,${name}="${escapedLabel(value)}"`;
  }
  return text;
}

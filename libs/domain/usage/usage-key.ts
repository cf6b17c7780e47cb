import type { PodInfo } from '../cluster/pod-info.js';
import { InvalidInput, quoted } from '../invalid-input.js';
import { LABEL_KEY } from '../kubernetes/label-selector.js';
import { PER_POD_LABELS } from '../kubernetes/trim.js';
import { own } from '../lookup.js';

// No label value, namespace or priority has angle brackets.
export const NO_KEY = '<none>';
export const UNKNOWN_KEY = '<unknown>';
export const OTHER_KEYS = '<other>';

export type Grouping = { of: 'namespace' | 'priority' } | { of: 'label' | 'node-label'; label: string };

export function parseGrouping(text: string): Grouping {
  if (text === 'namespace' || text === 'priority') return { of: text };
  const [, of, label = ''] = /^(label|node-label):(.*)$/s.exec(text) ?? [];
  if (!of) throw new InvalidInput(`${quoted(text)} is not namespace, priority, label:KEY or node-label:KEY`);
  if (!LABEL_KEY.test(label)) throw new InvalidInput(`${quoted(label)} is not a label key (such as team)`);
  if (of === 'label' && PER_POD_LABELS.has(label))
    throw new InvalidInput(`${label} differs for each pod, and so agents do not report it`);
  return { of: of as 'label' | 'node-label', label };
}

/** By a node's label, this is asked only of pods that have no node. */
export function keyOfPod(grouping: Grouping, { namespace, priority, labels }: PodInfo): string {
  if (grouping.of === 'namespace') return namespace;
  if (grouping.of === 'priority') return priority?.toString() ?? UNKNOWN_KEY;
  return (grouping.of === 'label' ? own(labels, grouping.label) : undefined) ?? NO_KEY;
}

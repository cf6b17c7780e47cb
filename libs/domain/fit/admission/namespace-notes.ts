import { quoted } from '../../invalid-input.js';
import type { Namespace } from '../../kubernetes/class-objects.js';
import {
  NAMESPACE_INJECTORS,
  type NamespaceInjector,
  PLUGIN_ANNOTATIONS,
  POD_SECURITY_LEVEL,
} from '../../kubernetes/namespace-signs.js';
import type { Labels } from '../../kubernetes/objects.js';
import type { Admitted } from './admitted.js';

const SWITCHED_OFF = /^(false|disabled|no|off|0)$/i;

/** Lines for `notEvaluated`: what the namespace's labels and annotations may do to the pods. */
export function namespaceNotes({ metadata }: Namespace, admitted: Admitted): string[] {
  const { name, labels, annotations } = metadata;
  if (!labels && !annotations) return [];
  const notes: string[] = [];
  const level = labels?.[POD_SECURITY_LEVEL];
  if (level && level !== 'privileged')
    notes.push(
      `Pod Security: whether the pod meets the level ${quoted(level)}, which namespace ${name} enforces`,
    );
  const marks = { ...annotations, ...labels };
  for (const injector of NAMESPACE_INJECTORS) {
    if (injects(injector, marks, admitted))
      notes.push(
        `sidecar: the requests of ${injector.container}, which ${injector.product} injects in namespace ${name}`,
      );
  }
  for (const [key, effect] of Object.entries(PLUGIN_ANNOTATIONS)) {
    const value = annotations?.[key];
    if (value && value !== '[]')
      notes.push(`namespace ${name}: its annotation ${key}=${quoted(value)} ${effect}`);
  }
  return notes;
}

function injects({ keys, podLabel }: NamespaceInjector, marks: Labels, { podSet }: Admitted): boolean {
  const value = keys.map((key) => marks[key]).find(Boolean);
  const podValue = podLabel && podSet.labels[podLabel];
  return Boolean(value) && !SWITCHED_OFF.test(value!) && !SWITCHED_OFF.test(podValue ?? '');
}

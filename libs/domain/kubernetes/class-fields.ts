import type * as k8s from './class-objects.js';
import { flag, integer, labels, object, resourceList, set, text } from './field-types.js';
import { onlySigns } from './namespace-signs.js';
import { NAME, NAMED } from './object-fields.js';
import { TOLERATION } from './pod-fields.js';

export const NAMESPACE = object<k8s.Namespace>({
  metadata: {
    type: object<k8s.Namespace['metadata']>({
      name: NAME,
      labels: { type: labels, keep: onlySigns },
      annotations: { type: labels, keep: onlySigns },
    }),
    required: true,
  },
  status: {
    type: object<NonNullable<k8s.Namespace['status']>>({
      phase: { type: text, keep: (phase) => (phase === 'Terminating' ? phase : undefined) },
    }),
  },
});

export const PRIORITY_CLASS = object<k8s.PriorityClass>({
  metadata: { type: NAMED, required: true },
  value: { type: integer },
  globalDefault: { type: flag },
  preemptionPolicy: { type: text },
});

export const RUNTIME_CLASS = object<k8s.RuntimeClass>({
  metadata: { type: NAMED, required: true },
  overhead: { type: object<NonNullable<k8s.RuntimeClass['overhead']>>({ podFixed: { type: resourceList } }) },
  scheduling: {
    type: object<NonNullable<k8s.RuntimeClass['scheduling']>>({
      nodeSelector: { type: labels },
      tolerations: { type: set(TOLERATION) },
    }),
  },
});

import type { Taint, Toleration } from './objects.js';

export const NOT_READY_KEY = 'node.kubernetes.io/not-ready';
export const UNREACHABLE_KEY = 'node.kubernetes.io/unreachable';
export const CORDON_KEY = 'node.kubernetes.io/unschedulable';

export function doesNotTolerate(taint: Taint, tolerations: readonly Toleration[]): boolean {
  if (taint.effect !== 'NoSchedule' && taint.effect !== 'NoExecute') return false;
  return !tolerations.some(
    ({ key, operator, value = '', effect }) =>
      (!effect || effect === taint.effect) &&
      (!key || key === taint.key) &&
      (operator === 'Exists' || value === (taint.value ?? '')),
  );
}

// Changes to labels and taints, in kubectl's spelling.
import { quoted } from '#domain/invalid-input.js';
import type { Labels, Taint } from '#domain/kubernetes/objects.js';
import { UsageError } from './exit-codes.js';
import { clusterNames } from './kinds/index.js';

/** Splits `cluster NAME... CHANGE...`. No cluster name holds "=" or ":", or ends with "-". */
export function splitEdits(words: string[], expected: string): { names: string[]; edits: string[] } {
  const first = words.findIndex((word) => /[=:]|-$/.test(word));
  if (first < 0) throw new UsageError(`give at least one change: ${expected}`);
  return { names: clusterNames(words.slice(0, first)), edits: words.slice(first) };
}

/** `key=value` sets, `key-` removes. */
export function editLabels(labels: Labels, edits: string[], overwrite = false): Labels {
  const result = new Map(Object.entries(labels));
  for (const edit of edits) {
    const [, removed, key, value = ''] = /^(?:([^=]+)-|([^=]+)=(.*))$/.exec(edit) ?? [];
    if (removed) result.delete(removed);
    else if (!key) throw new UsageError(`expected key=value or key-, not ${quoted(edit)}`);
    else if (overwrite || (result.get(key) ?? value) === value) result.set(key, value);
    else
      throw new Error(`label ${key} is already ${quoted(result.get(key)!)}: pass --overwrite to change it`);
  }
  return Object.fromEntries(result);
}

const TAINT = /^([^=:]+?)(?:=([^:]*?))?(?::(NoSchedule|PreferNoSchedule|NoExecute))?(-)?$/;

/** `key[=value]:Effect` sets, `key[:Effect]-` removes. */
export function editTaints(taints: Taint[], edits: string[], overwrite = false): Taint[] {
  return edits.reduce((current, edit) => {
    const [, key, value, effect, removal] = TAINT.exec(edit) ?? [];
    if (!key || !(effect ?? removal)) {
      throw new UsageError(
        `expected key[=value]:NoSchedule|PreferNoSchedule|NoExecute or key[:Effect]-, not ${quoted(edit)}`,
      );
    }
    const named = (taint: Taint): boolean => taint.key === key && taint.effect === (effect ?? taint.effect);
    const existing = current.find(named);
    if (removal) {
      if (!existing) throw new Error(`there is no taint ${edit.slice(0, -1)}`);
      return current.filter((taint) => !named(taint));
    }
    if (existing && !overwrite && (existing.value ?? '') !== (value ?? '')) {
      throw new Error(`taint ${key}:${effect} has another value: pass --overwrite to change it`);
    }
    const taint = { key, ...(value && { value }), effect: effect! };
    return existing ? current.map((other) => (other === existing ? taint : other)) : [...current, taint];
  }, taints);
}

import { expect, test } from 'vitest';
import { editLabels, editTaints, splitEdits } from './cluster-edits.js';

test('names end where the changes begin', () => {
  expect(splitEdits(['cluster', 'a-1', 'b', 'old-', 'k=v'], '')).toEqual({
    names: ['a-1', 'b'],
    edits: ['old-', 'k=v'],
  });
  expect(splitEdits(['cluster/a', 'k:NoSchedule'], '').names).toEqual(['a']);
  expect(() => splitEdits(['cluster', 'k=v'], '')).toThrow('name a cluster');
});

test('labels are set and removed, and changed only with --overwrite', () => {
  expect(editLabels({ a: '1', b: '2' }, ['a=1', 'b-', 'constructor='])).toEqual({ a: '1', constructor: '' });
  expect(() => editLabels({ a: '1' }, ['a=2'])).toThrow('--overwrite');
  expect(editLabels({ a: '1' }, ['a=2'], true)).toEqual({ a: '2' });
});

test('a taint is known by its key and effect', () => {
  const taints = editTaints([], ['gpu=a-100:NoSchedule', 'gpu:NoExecute']);
  expect(taints).toEqual([
    { key: 'gpu', value: 'a-100', effect: 'NoSchedule' },
    { key: 'gpu', effect: 'NoExecute' },
  ]);
  expect(editTaints(taints, ['gpu:NoExecute-'])).toEqual([taints[0]]);
  expect(editTaints(taints, ['gpu-'])).toEqual([]);
  expect(editTaints(taints, ['gpu=b:NoSchedule'], true)).toEqual([{ ...taints[0], value: 'b' }, taints[1]]);
  expect(() => editTaints(taints, ['gpu=b:NoSchedule'])).toThrow('--overwrite');
  expect(() => editTaints(taints, ['other-'])).toThrow('no taint other');
  expect(() => editTaints(taints, ['gpu:Never'])).toThrow('expected key');
});

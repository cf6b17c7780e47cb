import fc from 'fast-check';
import { expect, test } from 'vitest';
import { parseAmount } from './quantity.js';
import { isGpu, percentage, readableAge, readableAmount, readableQuantity } from './readable.js';

test.each([
  ['cpu', '0', '0'],
  ['cpu', '250m', '250m'],
  ['cpu', '6720m', '6.72'],
  ['cpu', '15999m', '15.9'],
  ['cpu', '1234567m', '1234'],
  ['memory', '0', '0'],
  ['memory', '1023', '1023'],
  ['memory', '50036133888', '46.5Gi'],
  ['memory', '1536Gi', '1.5Ti'],
  ['ephemeral-storage', '100Gi', '100Gi'],
  ['hugepages-2Mi', '512Mi', '512Mi'],
  ['pods', '11000', '11000'],
  ['volcano.sh/gpu-memory', '16384', '16384'],
])('%s %s reads %s', (resource, quantity, text) => {
  expect(readableQuantity(resource, quantity)).toBe(text);
});

test('a readable amount is a quantity within 1% below the exact one', () => {
  fc.assert(
    fc.property(fc.constantFrom('cpu', 'memory'), fc.bigInt(0n, 2n ** 72n), (resource, amount) => {
      const shown = parseAmount(resource, readableAmount(resource, amount));
      return shown <= amount && shown * 101n >= amount * 100n;
    }),
    { seed: 1 },
  );
});

test('only a full resource reads 100%, and a share of nothing is unknown', () => {
  expect([percentage(999n, 1000n), percentage(5n, 5n), percentage(0n, 0n)]).toEqual([99, 100, undefined]);
});

test('whole GPUs of any vendor are GPUs, and their memory and shares are not', () => {
  const gpus = ['nvidia.com/gpu', 'amd.com/gpu', 'gpu.intel.com/i915'];
  expect([...gpus, 'nvidia.com/gpu.shared', 'volcano.sh/gpu-memory', 'cpu'].filter(isGpu)).toEqual(gpus);
});

test.each([
  [-5, '0s'],
  [119, '119s'],
  [200, '3m20s'],
  [2820, '47m'],
  [18_720, '5h12m'],
  [108_000, '30h'],
  [180_000, '2d2h'],
  [1_036_800, '12d'],
])('an age of %i seconds reads %s', (seconds, text) => {
  expect(readableAge(seconds * 1000)).toBe(text);
});

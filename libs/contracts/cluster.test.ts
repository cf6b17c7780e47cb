import { expect, it } from 'vitest';
import { registrationSchema } from './cluster.js';

it.each([
  ['cost', true],
  ['example.com/cost-per-core', true],
  ['kubernetes.azure.com/vm-sizes/Standard_D4s_v3/count', true],
  ['Team_A/gpus/free', true],
  ['example.com//count', false],
  ['example.com/count/', false],
  ['example.com/a b/count', false],
  [`example.com/${'a'.repeat(64)}/count`, false],
  [`${'a/'.repeat(200)}a`, false],
])('takes %s as the name of a property: %s', (name, isValid) => {
  expect(registrationSchema.safeParse({ properties: { [name]: '1' } }).success).toBe(isValid);
});

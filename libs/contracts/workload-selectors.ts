// Selectors written by hand. They are strict: a misspelt key would leave an empty one, which means something else.
import { z } from 'zod';
import { quoted } from '#domain/invalid-input.js';
import type { LabelSelector, Requirement } from '#domain/kubernetes/objects.js';
import { boundedRecord, labelKey, labelValue, maybe, text } from './scalars.js';

const MAX_REQUIREMENTS = 32;
const MAX_VALUES = 5000;
const SET_OPERATORS = ['In', 'NotIn', 'Exists', 'DoesNotExist'] as const;

function valuesProblem({ operator, values = [] }: Requirement): string | undefined {
  switch (operator) {
    case 'In':
    case 'NotIn':
      return values.length === 0 ? `${operator} needs at least one value` : undefined;
    case 'Exists':
    case 'DoesNotExist':
      return values.length > 0 ? `${operator} takes no values` : undefined;
    default:
      return values.length === 1 && /^[+-]?\d{1,19}$/.test(values[0]!)
        ? undefined
        : `${operator} needs one integer`;
  }
}

function requirements(
  key: z.ZodType<string>,
  operators: readonly Requirement['operator'][],
): z.ZodOptional<z.ZodType<Requirement[] | undefined>> {
  const requirement = z
    .strictObject({
      key,
      operator: z.enum(operators, {
        error: ({ input }) => `unknown operator ${quoted(input)}: expected ${operators.join(', ')}`,
      }),
      values: maybe(z.array(text).max(MAX_VALUES)),
    })
    .superRefine((value, context) => {
      const message = valuesProblem(value);
      if (message) context.addIssue({ code: 'custom', path: ['values'], message });
    });
  return maybe(z.array(requirement).max(MAX_REQUIREMENTS));
}

export const strictLabelSelector = z.strictObject({
  matchLabels: maybe(boundedRecord(labelKey, labelValue, MAX_REQUIREMENTS)),
  matchExpressions: requirements(labelKey, SET_OPERATORS),
}) satisfies z.ZodType<LabelSelector>;

export const nodeSelectorTerm = z.strictObject({
  matchExpressions: requirements(labelKey, [...SET_OPERATORS, 'Gt', 'Lt']),
  matchFields: requirements(z.literal('metadata.name'), ['In', 'NotIn']),
});

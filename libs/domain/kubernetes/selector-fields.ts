import { labels, list, object, oneOf, text } from './field-types.js';
import type { LabelSelector, NodeSelectorTerm, Requirement } from './objects.js';

const SET_OPERATORS = ['In', 'NotIn', 'Exists', 'DoesNotExist'] as const;
export const NODE_OPERATORS = [...SET_OPERATORS, 'Gt', 'Lt'] as const;

const [LABEL_REQUIREMENT, NODE_REQUIREMENT] = [SET_OPERATORS, NODE_OPERATORS].map((operators) =>
  object<Requirement>({
    key: { number: 1, type: text, required: true },
    operator: { number: 2, type: oneOf(...operators), required: true },
    values: { number: 3, type: list(text) },
  }),
);

export const LABEL_SELECTOR = object<LabelSelector>(
  {
    matchExpressions: { number: 2, type: list(LABEL_REQUIREMENT!) },
    matchLabels: { number: 1, type: labels },
  },
  { keepsEmpty: true },
);

export const NODE_SELECTOR = object<{ nodeSelectorTerms?: NodeSelectorTerm[] }>({
  nodeSelectorTerms: {
    number: 1,
    type: list(
      object<NodeSelectorTerm>({
        matchExpressions: { number: 1, type: list(NODE_REQUIREMENT!) },
        matchFields: { number: 2, type: list(NODE_REQUIREMENT!) },
      }),
    ),
  },
});

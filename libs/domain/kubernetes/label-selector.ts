import { InvalidInput, quoted } from '../invalid-input.js';
import type { Labels, LabelSelector, Requirement } from './objects.js';
import { own } from '../lookup.js';

const NAME = '[A-Za-z0-9](?:[-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?';
export const LABEL_KEY = new RegExp(`^(?:[a-z0-9](?:[-a-z0-9.]{0,251}[a-z0-9])?/)?${NAME}$`);
export const LABEL_VALUE = new RegExp(`^(?:${NAME})?$`);

const INTEGER = /^[+-]?\d{1,19}$/;
const CLAUSE = /^(?:!\s*(\S+)|([^\s!=<>(),]+)(?:\s*(==|=|!=|<|>)\s*(\S*)|\s+(in|notin)\s*\(([^()]*)\))?)$/;
const OPERATORS: Record<string, Requirement['operator']> = {
  '=': 'In',
  '==': 'In',
  in: 'In',
  '!=': 'NotIn',
  notin: 'NotIn',
  '>': 'Gt',
  '<': 'Lt',
};

/** Parses kubectl's `-l` syntax: `env=prod,tier in (a,b),!legacy`. */
export function parseLabelSelector(text: string): Requirement[] {
  if (text.trim() === '') return [];
  const clauses: string[] = [];
  let isInSet = false;
  for (const part of text.split(',')) {
    clauses.push(isInSet ? `${clauses.pop()!},${part}` : part);
    if (/[()]/.test(part)) isInSet = part.lastIndexOf('(') > part.lastIndexOf(')');
  }
  return clauses.map((clause) => parseClause(clause.trim()));
}

function parseClause(clause: string): Requirement {
  const match = CLAUSE.exec(clause);
  if (!match) {
    throw new InvalidInput(`cannot parse ${quoted(clause)}: expected key, !key, key=value or key in (a,b)`);
  }
  const [, absent, present, symbol, value, word, set] = match;
  const key = absent ?? present ?? '';
  if (!LABEL_KEY.test(key)) throw new InvalidInput(`${quoted(key)} in ${quoted(clause)} is not a label key`);
  const operator = OPERATORS[symbol ?? word ?? ''];
  if (!operator) return { key, operator: absent ? 'DoesNotExist' : 'Exists' };

  const values = set?.split(',').map((member) => member.trim()) ?? [value ?? ''];
  const [pattern, expected] =
    operator === 'Gt' || operator === 'Lt' ? [INTEGER, 'an integer'] : [LABEL_VALUE, 'a label value'];
  const bad = values.find((member) => !pattern.test(member));
  if (bad !== undefined) throw new InvalidInput(`${quoted(bad)} in ${quoted(clause)} is not ${expected}`);
  return { key, operator, values };
}

export function requirementsOf(selector: LabelSelector): Requirement[] {
  return [
    ...Object.entries(selector.matchLabels ?? {}).map(([key, value]): Requirement => ({
      key,
      operator: 'In',
      values: [value],
    })),
    ...(selector.matchExpressions ?? []),
  ];
}

/** Whether a label's value, undefined when the label is absent, meets the requirement. */
export function satisfies({ operator, values = [] }: Requirement, value: string | undefined): boolean {
  switch (operator) {
    case 'In':
      return value !== undefined && values.includes(value);
    case 'NotIn':
      return value === undefined || !values.includes(value);
    case 'Exists':
      return value !== undefined;
    case 'DoesNotExist':
      return value === undefined;
    case 'Gt':
    case 'Lt': {
      const [bound = ''] = values;
      if (value === undefined || !INTEGER.test(value) || !INTEGER.test(bound)) return false;
      return operator === 'Gt' ? BigInt(value) > BigInt(bound) : BigInt(value) < BigInt(bound);
    }
  }
}

export function matchesLabels(requirements: readonly Requirement[], labels: Labels | undefined): boolean {
  return requirements.every((requirement) => satisfies(requirement, own(labels, requirement.key)));
}

import type { ApplyResult } from '#contracts/apply.js';
import { printable } from './terminal.js';

type Change = ApplyResult['items'][number]['changes'][number];

const LONGEST = 200;

/** Such as `~ labels.env: dev -> prod`. JSON and YAML have the values whole. */
export function changeText({ field, before, after }: Change): string {
  if (before === undefined) return `+ ${field}: ${valueText(after)}`;
  if (after === undefined) return `- ${field}: ${valueText(before)}`;
  return `~ ${field}: ${valueText(before)} -> ${valueText(after)}`;
}

function valueText(value: unknown): string {
  const { keys } = (value ?? {}) as { keys?: { kid?: string }[] };
  const text = Array.isArray(keys)
    ? `keys ${keys.map(({ kid = 'without an id' }) => kid).join(', ')}`
    : typeof value === 'string'
      ? value
      : JSON.stringify(value);
  return printable(text.length > LONGEST ? `${text.slice(0, LONGEST)}...` : text);
}

import { InvalidInput, quoted } from '../invalid-input.js';

const UNITS = { d: 86_400_000, h: 3_600_000, m: 60_000, s: 1000, ms: 1 } as const;
const PART = /(\d+(?:\.\d+)?)(ms|s|m|h|d)/g;
const MAX_DAYS = 3650;

/** Milliseconds in a Go-style duration ("40s", "1h30m"), with "d" for days. A bare number is seconds. */
export function parseDuration(text: string): number {
  const spelled = /^\d+(\.\d+)?$/.test(text) ? `${text}s` : text;
  if (spelled === '' || spelled.length > 32 || spelled.replace(PART, '') !== '') {
    throw new InvalidInput(`${quoted(text)} is not a duration (such as 40s, 5m or 1h30m)`);
  }
  let total = 0;
  for (const [, count, unit] of spelled.matchAll(PART))
    total += Number(count) * UNITS[unit as keyof typeof UNITS];
  if (total > MAX_DAYS * UNITS.d) throw new InvalidInput(`a duration is at most ${MAX_DAYS}d`);
  return Math.round(total);
}

export function formatDuration(milliseconds: number): string {
  let rest = milliseconds;
  let text = '';
  for (const [unit, size] of Object.entries(UNITS)) {
    // Days are left out, so that Go clients can parse the result.
    if (unit === 'd' || rest < size) continue;
    text += `${Math.floor(rest / size)}${unit}`;
    rest %= size;
  }
  return text || '0s';
}

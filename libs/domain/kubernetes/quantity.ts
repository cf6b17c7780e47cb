import { InvalidInput, quoted } from '../invalid-input.js';

/** A Kubernetes quantity as written: "100m", "1.5Gi", "1e3". */
export type Quantity = string;

const MAX_LENGTH = 64;
const MAX_EXPONENT = 64;
const NANO = 1_000_000_000n;
const GRAMMAR = /^([+-]?)(?=\.?\d)(\d*)(?:\.(\d*))?(?:[eE]([+-]?\d+)|([KMGTPE])i|([numkMGTPE]))?$/;
const DECIMAL_EXPONENTS: Record<string, number> = {
  n: -9,
  u: -6,
  m: -3,
  k: 3,
  M: 6,
  G: 9,
  T: 12,
  P: 15,
  E: 18,
};

/** Nearly every quantity in a cluster is written like this, and is read without the general arithmetic. */
const COMMON = /^(\d{1,18})(m|Ki|Mi|Gi|)$/;
const COMMON_UNITS = { m: NANO / 1000n, '': NANO, Ki: NANO << 10n, Mi: NANO << 20n, Gi: NANO << 30n };

export function isQuantity(text: string): boolean {
  const match = text.length <= MAX_LENGTH ? GRAMMAR.exec(text) : null;
  return match !== null && Math.abs(Number(match[4] ?? 0)) <= MAX_EXPONENT;
}

/** The exact value in billionths. Anything finer rounds away from zero, as in Kubernetes. */
export function parseQuantity(text: Quantity): bigint {
  const [, count, unit] = COMMON.exec(text) ?? [];
  return count ? BigInt(count) * COMMON_UNITS[unit as keyof typeof COMMON_UNITS] : evaluate(text);
}

function evaluate(text: Quantity): bigint {
  if (text.length > MAX_LENGTH) throw new InvalidInput(`a quantity has at most ${MAX_LENGTH} characters`);
  const match = GRAMMAR.exec(text);
  if (!match) throw new InvalidInput(`${quoted(text)} is not a quantity (such as 500m, 2, 1.5Gi or 1e3)`);
  const [, sign, whole = '', fraction = '', exponent, binary, decimal = ''] = match;
  const power = exponent === undefined ? (DECIMAL_EXPONENTS[decimal] ?? 0) : Number(exponent);
  if (Math.abs(power) > MAX_EXPONENT) {
    throw new InvalidInput(`the exponent of ${quoted(text)} is outside -${MAX_EXPONENT} to ${MAX_EXPONENT}`);
  }
  const digits = BigInt(whole + fraction) << BigInt(binary ? 10 * ('KMGTPE'.indexOf(binary) + 1) : 0);
  const shift = power + 9 - fraction.length;
  const size = shift >= 0 ? digits * 10n ** BigInt(shift) : divideUp(digits, 10n ** BigInt(-shift));
  return sign === '-' ? -size : size;
}

function divideUp(dividend: bigint, divisor: bigint): bigint {
  return (dividend + divisor - 1n) / divisor;
}

/** Rounds billionths up to an amount: millicores for CPU, whole units for everything else. */
export function roundUp(resource: string, nanos: bigint): bigint {
  return divideUp(nanos, resource === 'cpu' ? NANO / 1000n : NANO);
}

export function parseAmount(resource: string, text: Quantity): bigint {
  return roundUp(resource, parseQuantity(text));
}

/** The one spelling that the API uses for a resource. */
export function formatAmount(resource: string, amount: bigint): Quantity {
  return resource === 'cpu' ? `${amount}m` : amount.toString();
}

/** Undoes `formatAmount`. A sum may be longer than any quantity that is taken as input. */
export function parseFormatted(text: Quantity): bigint {
  return BigInt(text.replace('m', ''));
}

export function atLeastZero(amount: bigint): bigint {
  return amount > 0n ? amount : 0n;
}

/** An API server takes any exponent, and one tenant's absurd pod must not get its cluster's snapshots refused. */
export function withinBounds(text: Quantity): Quantity {
  return isQuantity(text) ? text : `1e${MAX_EXPONENT}`;
}

/** One spelling for each value, unrounded. */
export function canonicalQuantity(text: Quantity): Quantity {
  const nanos = parseQuantity(text);
  const [size, suffix] =
    nanos % NANO === 0n ? [NANO, ''] : nanos % 1_000_000n === 0n ? [1_000_000n, 'm'] : [1n, 'n'];
  return withinBounds(`${nanos / size}${suffix}`);
}

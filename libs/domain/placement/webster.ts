export interface Claim {
  /** At least 1. */
  weight: number;
  least: number;
  most: number;
}

/** Enough to tell quotients apart under weights of up to 2^53. */
const BISECTIONS = 128;
/** Well above rounding error, and well below the gap between one claim's quotients. */
const MARGIN = 1e-9;

/**
 * Webster's method within bounds: from `least`, each further unit goes to the greatest weight / (2 x share + 1),
 * and a tie to the earlier claim. Weights of 5 and 2 have the quotients 5, 1.67, 1 and 2, 0.67, so 4 units are
 * divided as 3 and 1.
 *
 * Handing out a million units one by one would be slow. The same shares are round(weight x scale) for some scale,
 * so this finds that scale by bisection.
 */
export function apportion(total: number, claims: readonly Claim[]): number[] {
  const shareAt = (scale: number, { weight, least, most }: Claim): number =>
    Math.max(least, Math.min(most, Math.round(weight * scale)));
  const sumAt = (scale: number): number => claims.reduce((sum, claim) => sum + shareAt(scale, claim), 0);

  let [low, high] = [0, total + 1];
  if (sumAt(high) <= total) return claims.map(({ most }) => most);
  for (let step = 0; step < BISECTIONS; step++) {
    const middle = (low + high) / 2;
    if (sumAt(middle) <= total) low = middle;
    else high = middle;
  }

  // Several shares may step up at the same scale. So stop just below it, and give out the last units one by one.
  const scale = low * (1 - MARGIN);
  const shares = claims.map((claim) => shareAt(scale, claim));
  const quotient = (index: number): number => claims[index]!.weight / (2 * shares[index]! + 1);
  const next = [...claims.keys()]
    .filter((index) => shares[index]! < claims[index]!.most)
    .sort((a, b) => quotient(b) - quotient(a));
  for (const index of next.slice(0, total - sumAt(scale))) shares[index]!++;
  return shares;
}

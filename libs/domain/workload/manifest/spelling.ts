/**
 * The name that the word most likely stands for: at most one slip away, or two in a long name. Case, dashes and
 * underscores are no slips.
 */
export function nearestName(word: string, names: Iterable<string>): string | undefined {
  if (word.length > 64) return undefined;
  const written = word.toLowerCase().replace(/[-_\s]/g, '');
  let nearest: { name: string; slips: number } | undefined;
  for (const name of names) {
    const allowed = nearest ? nearest.slips - 1 : name.length < 8 ? 1 : 2;
    if (Math.abs(name.length - written.length) > allowed) continue;
    const slips = slipsBetween(written, name.toLowerCase(), allowed);
    if (slips <= allowed) nearest = { name, slips };
  }
  return nearest?.name;
}

/** A slip is a letter too many, one too few, a wrong one, or two that are swapped. Infinity if above the limit. */
function slipsBetween(a: string, b: string, limit: number, inA = 0, inB = 0): number {
  for (; inA < a.length && inB < b.length && a[inA] === b[inB]; inA++) inB++;
  if (inA >= a.length && inB >= b.length) return 0;
  if (limit === 0) return Infinity;
  const afterSkipping = (ofA: number, ofB: number): number =>
    1 + slipsBetween(a, b, limit - 1, inA + ofA, inB + ofB);
  const areSwapped = a[inA] === b[inB + 1] && a[inA + 1] === b[inB];
  return Math.min(
    afterSkipping(1, 0),
    afterSkipping(0, 1),
    afterSkipping(1, 1),
    areSwapped ? afterSkipping(2, 2) : Infinity,
  );
}

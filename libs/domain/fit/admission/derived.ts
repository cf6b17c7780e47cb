import { getOrCreate } from '../../lookup.js';

/**
 * Remembers what `derive` makes of a part of a workload and some JSON from a cluster, for as long as the workload lives.
 * The clusters of a fleet mostly have equal classes, so a fit over all of them does the work once.
 */
export function derived<Base extends object, Input, Result>(
  derive: (base: Base, input: Input) => Result,
): (base: Base, input: Input) => Result {
  const results = new WeakMap<Base, Map<string, Result>>();
  return (base, input) =>
    getOrCreate(
      getOrCreate(results, base, () => new Map<string, Result>()),
      JSON.stringify(input),
      () => derive(base, input),
    );
}

/** Keeps what `derive` makes of a section or a set of nodes until that changes. */
export function perVersion<Source extends { version: number }, Derived>(
  derive: (source: Source) => Derived,
): (source: Source) => Derived {
  const cache = new WeakMap<Source, { version: number; derived: Derived }>();
  return (source) => {
    let known = cache.get(source);
    if (known?.version !== source.version)
      cache.set(source, (known = { version: source.version, derived: derive(source) }));
    return known.derived;
  };
}

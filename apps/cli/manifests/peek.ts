/** The first chunks of a stream, up to the one that is enough, and the stream from its start. */
export async function peek<Chunk>(
  stream: AsyncIterable<Chunk>,
  isEnough: (chunk: Chunk) => boolean,
): Promise<[Chunk[], AsyncIterable<Chunk>]> {
  const chunks = stream[Symbol.asyncIterator]();
  const seen: Chunk[] = [];
  for (let next = await chunks.next(); !next.done; next = await chunks.next()) {
    seen.push(next.value);
    if (isEnough(next.value)) break;
  }
  async function* all(): AsyncGenerator<Chunk> {
    try {
      yield* seen;
      yield* { [Symbol.asyncIterator]: () => chunks };
    } finally {
      // Closes the file even if the reader gives up within the first chunks.
      await chunks.return?.();
    }
  }
  return [seen, all()];
}

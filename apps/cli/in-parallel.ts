import pLimit from 'p-limit';

const PARALLEL_REQUESTS = 8;

/** Makes one request for each item, a few at a time. */
export function inParallel<Item, Answer>(
  items: readonly Item[],
  request: (item: Item) => Promise<Answer>,
): Promise<Answer[]> {
  const limit = pLimit(PARALLEL_REQUESTS);
  return Promise.all(items.map((item) => limit(request, item)));
}

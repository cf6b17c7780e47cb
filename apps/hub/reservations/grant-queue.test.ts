import { afterEach, expect, it, vi } from 'vitest';
import { StoreUnavailable } from '#store/errors.js';
import type { KeptAnswer } from '#store/repositories/reservations.js';
import { GrantQueue, type GrantStore } from './grant-queue.js';

const by = (id: string) => ({ caller: { id } });
const keyed = (requestHash: string) => ({ ...by('a'), idempotency: { key: 'key', requestHash } });
const planOf = (answer: string) => () => ({ reservations: [], answer });

/** A database that counts revisions and, like Postgres, refuses a plan that was made from an older one. */
function setUp() {
  const database = { revision: 0, answers: new Map<string, KeptAnswer>() };
  const cache = {
    revision: 0,
    catchUp: vi.fn(() => Promise.resolve(void (cache.revision = database.revision))),
  };
  const store: GrantStore = {
    findAnswer: (key) => Promise.resolve(database.answers.get(key)),
    grant(_reservations, asOf, _by, kept) {
      if (asOf.revision < database.revision) return Promise.resolve(false);
      database.revision++;
      if (kept) database.answers.set(kept.key, kept);
      return Promise.resolve(true);
    },
  };
  return { database, cache, queue: new GrantQueue(store, cache) };
}

afterEach(() => void vi.useRealTimers());

it('plans again when another process got in first, and counts the grant before it answers', async () => {
  const { database, cache, queue } = setUp();
  const answer = await queue.grant(() => {
    if (database.revision < 2) database.revision++;
    return { reservations: [], answer: `planned at ${cache.revision}` };
  }, by('a'));
  expect([answer, cache.revision]).toEqual(['planned at 2', 3]);
});

it('gives up with 503 after losing for 20 s', async () => {
  vi.useFakeTimers();
  const { database, queue } = setUp();
  const losing = queue.grant(() => {
    database.revision++;
    vi.advanceTimersByTime(5000);
    return planOf('never')();
  }, by('a'));
  await expect(losing).rejects.toMatchObject({ status: 503 });
  expect(database.revision).toBe(4);
});

it('repeats the first answer to a key, and refuses the key for another request', async () => {
  const { database, queue } = setUp();
  expect(await queue.grant(planOf('first'), keyed('same'))).toBe('first');
  expect(await queue.grant(planOf('second'), keyed('same'))).toBe('first');
  await expect(queue.grant(planOf('third'), keyed('other'))).rejects.toMatchObject({ status: 422 });
  expect(database.revision).toBe(1);
});

it('does not decline a request whose room another process has just given to its twin', async () => {
  const { database, queue } = setUp();
  const answer = await queue.grant(() => {
    database.answers.set('key', { key: 'key', requestHash: 'same', answer: 'granted elsewhere' });
    return { decline: () => 'no room' };
  }, keyed('same'));
  expect(answer).toBe('granted elsewhere');
});

it('lets callers take turns', async () => {
  const { queue } = setUp();
  const order: string[] = [];
  await Promise.all(
    [...'aaaab'].map((caller) => queue.grant(() => (order.push(caller), planOf(caller)()), by(caller))),
  );
  expect(order.join('')).toBe('abaaa');
});

it("refuses past a caller's share of the line, keeps a place for others, and frees places", async () => {
  const { queue } = setUp();
  const ask = (caller: string) => queue.grant(planOf('granted'), by(caller));
  const waiting = [...'a'.repeat(500), ...'b'.repeat(500), 'c'].map(ask);
  const refused = await Promise.allSettled([ask('a'), ask('c')]);
  expect(refused).toMatchObject([{ reason: { status: 429 } }, { reason: { status: 503 } }]);
  expect(new Set(await Promise.all(waiting))).toEqual(new Set(['granted']));
  expect(await ask('a')).toBe('granted');
});

it('fails everyone in line at once when the database is down, and then recovers', async () => {
  const { cache, queue } = setUp();
  cache.catchUp.mockRejectedValueOnce(new StoreUnavailable(new Error('down')));
  const results = await Promise.allSettled([...'aab'].map((caller) => queue.grant(planOf('x'), by(caller))));
  expect(results.map(({ status }) => status)).toEqual(['rejected', 'rejected', 'rejected']);
  expect(await queue.grant(planOf('granted'), by('a'))).toBe('granted');
});

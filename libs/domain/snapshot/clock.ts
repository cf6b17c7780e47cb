// A clock that ran ahead and was then corrected leaves times in the future, which would pass for fresh until then.

/** How far the clocks of the hub's machines may differ before one of them counts as wrong. */
export const CLOCK_TOLERANCE_MS = 5000;

const TIME_FIELDS = new Set(['receivedAt', 'observedAt', 'contradictedSince']);

export function isInFuture(time: number, now: number): boolean {
  return time - now > CLOCK_TOLERANCE_MS;
}

/** The inbox as if its last snapshot had come at `receivedAt`. Its other times past that move back by as much. */
export function withTimesMovedBack<Inbox extends { receivedAt: number }>(
  inbox: Inbox,
  receivedAt: number,
): Inbox {
  const shift = inbox.receivedAt - receivedAt;
  return JSON.parse(JSON.stringify(inbox), (key, value: unknown) =>
    TIME_FIELDS.has(key) && typeof value === 'number' && value > receivedAt ? value - shift : value,
  ) as Inbox;
}

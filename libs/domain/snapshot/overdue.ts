/** How long workers get to record a silence, before the figures count as stale without their word. */
const WORKER_GRACE_MS = 5000;

export function isOverdue(heartbeat: number | undefined, staleAfterMs: number, now: number): boolean {
  return heartbeat !== undefined && now - heartbeat > staleAfterMs + WORKER_GRACE_MS;
}

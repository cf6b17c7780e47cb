export interface Health {
  ready: boolean;
  /** When the unbroken run of reports that say otherwise began. */
  contradictedSince?: number;
}

export interface HealthRules {
  /** How long reports must agree before Ready moves between True and False. */
  readyAfterMs: number;
  staleAfterMs: number;
}

/** The first report counts at once, as does the first after a silence, when Ready was Unknown. */
export function reportHealth(
  before: { health: Health; receivedAt: number } | undefined,
  healthy: boolean,
  now: number,
  { readyAfterMs, staleAfterMs }: HealthRules,
): Health {
  if (!before || now - before.receivedAt > staleAfterMs || before.health.ready === healthy) {
    return { ready: healthy };
  }
  const contradictedSince = before.health.contradictedSince ?? now;
  return now - contradictedSince >= readyAfterMs
    ? { ready: healthy }
    : { ready: !healthy, contradictedSince };
}

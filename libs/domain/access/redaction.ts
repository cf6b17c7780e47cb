// What agents and API servers have written about a cluster may name any of its namespaces.
import type { Condition } from '../summary/conditions.js';
import type { Summary } from '../summary/summary.js';

const WITHHELD = 'The details are not shown to a caller that is confined to namespaces.';

export function redactedCondition<Some extends Pick<Condition, 'type' | 'status' | 'message'>>(
  condition: Some,
): Some {
  const quotesAnError = condition.type !== 'Ready' && condition.status === 'False';
  return quotesAnError ? { ...condition, message: WITHHELD } : condition;
}

/** It still says that there are errors and warnings, and the errors' reasons. */
export function redactedSummary(summary: Summary): Summary {
  return {
    ...summary,
    errors: Object.fromEntries(
      Object.entries(summary.errors).map(([section, { reason }]) => [section, { reason, message: WITHHELD }]),
    ),
    conditions: summary.conditions.map(redactedCondition),
    warnings: summary.warnings && [`Some of the cluster's objects were cut down or left out. ${WITHHELD}`],
  };
}

import type { ObjectList } from '../cluster/object-list.js';
import { InvalidInput, quoted } from '../invalid-input.js';
import type { ApiEnablement } from '../kubernetes/objects.js';
import { BUILT_IN_PROPERTIES, KUBERNETES_VERSION, RESOURCE_PREFIX } from '../summary/properties.js';
import { parseQuantity } from '../kubernetes/quantity.js';
import type { Summary } from '../summary/summary.js';
import type { Candidate, PropertyValue } from './candidate.js';

const VERSION = /^v?(\d{1,6})(?:\.(\d{1,6}))?(?:\.(\d{1,6}))?(?:[-+].*)?$/;

/**
 * The number by which a value of this property compares. Versions ignore what follows the patch number, since
 * vendors put their builds there: v1.33.4-eks-1 is no earlier than v1.33.4.
 */
export function rankOf(property: string, text: string): bigint {
  if (property !== KUBERNETES_VERSION) return parseQuantity(text);
  const match = VERSION.exec(text);
  if (!match) throw new InvalidInput(`${quoted(text)} is not a version (such as v1.34.3 or 1.34)`);
  return [match[1], match[2], match[3]].reduce((rank, part) => rank * 1_000_000n + BigInt(part ?? 0), 0n);
}

/** The built-in and custom properties, and every resource figure as `resources.kubernetes-fleet.io/FIGURE-RESOURCE`. */
export function propertyValues(
  summary: Summary | null,
  custom: Record<string, { value: string }>,
): Map<string, PropertyValue> {
  const values = new Map<string, PropertyValue>();
  function add(name: string, value: string | number | undefined): void {
    if (value === undefined) return;
    try {
      values.set(name, { text: String(value), rank: rankOf(name, String(value)) });
    } catch (error) {
      // A member may report any text as its version. One that cannot be compared counts as missing.
      if (!(error instanceof InvalidInput)) throw error;
    }
  }
  for (const [name, { value }] of Object.entries(custom)) add(name, value);
  if (!summary) return values;
  for (const { name, read } of BUILT_IN_PROPERTIES) add(name, read(summary));
  for (const [resource, figures] of Object.entries(summary.resources ?? {})) {
    for (const [figure, value] of Object.entries(figures))
      add(`${RESOURCE_PREFIX}${figure}-${resource}`, value);
  }
  return values;
}

/** Tests kinds such as `apps/v1/Deployment`. */
export function apiKindsOf(enablements: ObjectList<ApiEnablement>): NonNullable<Candidate['apiKinds']> {
  return {
    has(name) {
      const slash = name.lastIndexOf('/');
      const kind = name.slice(slash + 1);
      return enablements.get(name.slice(0, slash))?.resources.some((each) => each.kind === kind) ?? false;
    },
  };
}

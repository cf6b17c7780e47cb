import type { ApiEnablement, ResourceList } from '../kubernetes/objects.js';
import { canonicalJson, sortedBy } from '../ordering.js';
import { canonicalQuantity } from '../kubernetes/quantity.js';
import { itemKey, type OptionalSectionName, type SectionItems } from './sections.js';

/** The fields of ResourceQuotas and LimitRanges that hold quantities. */
const RESOURCE_LISTS = new Set([
  'hard',
  'used',
  'default',
  'defaultRequest',
  'min',
  'max',
  'maxLimitRequestRatio',
]);

/** An optional section in one order and spelling, so that equal content makes no new revision. */
export function canonicalItems<Item extends SectionItems[OptionalSectionName]>(
  name: OptionalSectionName,
  items: Item[],
): Item[] {
  const json = canonicalJson(sortedBy(items, (item) => itemKey(item) ?? ''));
  return JSON.parse(json, (key, value: unknown) => {
    if (typeof value !== 'object' || name === 'hyperNodes') return value;
    if (name === 'apiEnablements') {
      return key === 'resources' ? sortedBy(value as ApiEnablement['resources'], canonicalJson) : value;
    }
    if (!RESOURCE_LISTS.has(key)) return value;
    return Object.fromEntries(
      Object.entries(value as ResourceList).map(([resource, quantity]) => [
        resource,
        canonicalQuantity(quantity),
      ]),
    );
  }) as Item[];
}

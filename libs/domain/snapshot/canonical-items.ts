import type { ApiEnablement, ResourceList } from '../kubernetes/objects.js';
import { canonicalQuantity } from '../kubernetes/quantity.js';
import { canonicalJson, sortedBy } from '../ordering.js';
import type { OptionalSectionName, SectionItems } from './sections.js';

/** In other sections, a key such as `max` may be anyone's name for anything. */
const RESPELT: readonly OptionalSectionName[] = ['apiEnablements', 'resourceQuotas', 'limitRanges'];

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

/** An item of an optional section in one order and spelling, so that equal content makes no new revision. */
export function canonicalItem<Item extends SectionItems[OptionalSectionName]>(
  name: OptionalSectionName,
  item: Item,
): Item {
  if (!RESPELT.includes(name)) return JSON.parse(canonicalJson(item)) as Item;
  return JSON.parse(canonicalJson(item), (key, value: unknown) => {
    if (typeof value !== 'object') return value;
    if (name === 'apiEnablements') {
      return key === 'resources'
        ? sortedBy(value as ApiEnablement['resources'], ({ name, kind }) => `${name} ${kind}`)
        : value;
    }
    if (!RESOURCE_LISTS.has(key)) return value;
    return Object.fromEntries(
      Object.entries(value as ResourceList).map(([resource, quantity]) => [
        resource,
        canonicalQuantity(quantity),
      ]),
    );
  }) as Item;
}

import type { LimitRange, LimitRangeItem, ResourceList } from '../../kubernetes/objects.js';
import { own } from '../../lookup.js';
import type { Amounts } from '../../kubernetes/pod-requests.js';
import { formatAmount, parseQuantity } from '../../kubernetes/quantity.js';
import {
  allContainers,
  type PodRequests,
  requestsOf,
  excess,
  mapResources,
} from '../../workload/pod-resources.js';
import type { Resources } from '../../workload/pod-template.js';

const ONE = parseQuantity('1');

/** The pod's requests after the LimitRanger admission plugin: its defaults applied, its bounds checked. */
export function applyLimitRanges(written: PodRequests, ranges: readonly LimitRange[]): PodRequests {
  if (ranges.length === 0) return written;
  const items = ranges.flatMap(({ metadata, spec }) =>
    (spec?.limits ?? []).map((item) => ({ ...item, name: metadata.name })),
  );

  let defaults: Resources = {};
  for (const item of items.filter(({ type }) => type === 'Container')) {
    const limits = { ...item.max, ...item.default };
    defaults = {
      limits: { ...limits, ...defaults.limits },
      requests: { ...item.min, ...limits, ...item.defaultRequest, ...defaults.requests },
    };
  }
  const applied = requestsOf(
    mapResources(written.pod, ({ requests, limits }) => ({
      requests: { ...defaults.requests, ...requests },
      limits: { ...defaults.limits, ...limits },
    })),
  );

  const totals = { requests: listOf(applied.requests), limits: listOf(applied.limits) };
  const refusals = items.flatMap((item) => {
    const subject = `LimitRange ${item.name}:`;
    if (item.type === 'Pod') return violations(`${subject} the pod's`, totals, item);
    if (item.type !== 'Container') return [];
    return allContainers(applied.pod).flatMap(({ name = '', resources = {} }) =>
      violations(`${subject} container ${name}'s`, resources, item),
    );
  });
  return { ...applied, refusals: [...applied.refusals, ...refusals] };
}

function listOf(amounts: Amounts): ResourceList {
  return Object.fromEntries(Array.from(amounts, ([name, amount]) => [name, formatAmount(name, amount)]));
}

function violations(whose: string, { requests, limits }: Resources, item: LimitRangeItem): string[] {
  const found = [
    ...excess(`${whose} limit`, limits, 'the maximum', item.max),
    ...excess(`${whose} request`, requests, 'the maximum', item.max),
  ];
  const amount = (list: ResourceList | undefined, name: string): bigint =>
    parseQuantity(own(list, name) ?? '0');
  for (const [name, max] of Object.entries(item.max ?? {})) {
    if (!own(limits, name)) found.push(`${whose} ${name} limit is missing, and the maximum is ${max}`);
  }
  for (const [name, min] of Object.entries(item.min ?? {})) {
    const least = parseQuantity(min);
    if (amount(requests, name) < least || (own(limits, name) && amount(limits, name) < least)) {
      found.push(`${whose} ${name} is below the minimum of ${min}`);
    }
  }
  for (const [name, ratio] of Object.entries(item.maxLimitRequestRatio ?? {})) {
    const limit = amount(limits, name);
    if (limit === 0n || limit * ONE > amount(requests, name) * parseQuantity(ratio)) {
      found.push(`${whose} ${name} limit must be set, and at most ${ratio} times its request`);
    }
  }
  return found;
}

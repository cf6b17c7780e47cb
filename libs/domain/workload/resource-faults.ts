// kube-apiserver's rules for the names and amounts in a `resources` block.
import { isQuantity, parseAmount, parseQuantity } from '../kubernetes/quantity.js';
import { own } from '../lookup.js';
import type { Resources } from './pod-template.js';

const HUGE_PAGES = 'hugepages-';
const STANDARD = new Set(['cpu', 'memory', 'ephemeral-storage']);
const ONE = parseQuantity('1');
const MILLI = parseQuantity('1m');

export function isExtended(name: string): boolean {
  return name.includes('/') && !name.includes('kubernetes.io/');
}

function namesIn({ requests, limits }: Resources): string[] {
  return Object.keys({ ...limits, ...requests });
}

export function containerResourceFaults(resources: Resources = {}): string[] {
  return faultsOf(resources, (name) => {
    if (name.startsWith('requests.') && isExtended(name))
      return `${name} is the name of a quota, not a resource`;
    if (name.includes('/') || STANDARD.has(name) || name.startsWith(HUGE_PAGES)) return undefined;
    return `${name} is not a standard resource, and has no domain as in nvidia.com/gpu`;
  });
}

export function podResourceFaults(resources: Resources = {}): string[] {
  return faultsOf(resources, (name) =>
    name === 'cpu' || name === 'memory' || name.startsWith(HUGE_PAGES)
      ? undefined
      : `${name} can be set only on a container`,
  );
}

/** The first fault is enough to refuse the pod. */
function faultsOf(resources: Resources, nameFault: (name: string) => string | undefined): string[] {
  const names = namesIn(resources);
  for (const name of names) {
    const fault = nameFault(name) ?? amountFault(name, resources);
    if (fault) return [fault];
  }
  const hasHugePages = names.some((name) => name.startsWith(HUGE_PAGES));
  return hasHugePages && !names.includes('cpu') && !names.includes('memory')
    ? ['huge pages need a cpu or memory amount beside them']
    : [];
}

/** Devices and huge pages come in whole units, and cannot be overcommitted. */
function amountFault(name: string, { requests, limits }: Resources): string | undefined {
  const isHugePages = name.startsWith(HUGE_PAGES);
  if (!isHugePages && !isExtended(name)) return undefined;
  const [request, limit] = [own(requests, name), own(limits, name)];
  if (limit === undefined) return `request of ${request} ${name} needs a limit that equals it`;
  if (isHugePages ? !isWholePages(name, limit) : !isWhole(limit)) {
    return `${limit} ${name} is not a whole number${isHugePages ? ' of pages' : ''}`;
  }
  return request !== undefined && request !== limit && parseQuantity(request) < parseQuantity(limit)
    ? `request of ${request} ${name} must equal its limit of ${limit}`
    : undefined;
}

/** The API server first rounds up to a thousandth. */
function isWhole(amount: string): boolean {
  return (parseQuantity(amount) + MILLI - 1n) % ONE < MILLI;
}

function isWholePages(name: string, amount: string): boolean {
  const size = name.slice(HUGE_PAGES.length);
  const bytes = isQuantity(size) ? parseAmount(name, size) : 0n;
  return bytes > 0n && parseAmount(name, amount) % bytes === 0n;
}

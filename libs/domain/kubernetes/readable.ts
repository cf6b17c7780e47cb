// Figures for people to read. They are rounded; the API's own strings are exact.
import { parseAmount, type Quantity } from './quantity.js';

const BYTE_RESOURCES = /^(requests\.|limits\.)?(memory|(ephemeral-)?storage|hugepages-.+)$/;
const BINARY_SUFFIXES = ['', 'Ki', 'Mi', 'Gi', 'Ti', 'Pi', 'Ei'];
const GPU_RESOURCES = /\/gpu$|^gpu\.intel\.com\/(i915|xe)$/;

export function isGpu(resource: string): boolean {
  return GPU_RESOURCES.test(resource);
}

/** A slice of a GPU that NVIDIA's MIG has partitioned. */
export function isMigSlice(resource: string): boolean {
  return resource.startsWith('nvidia.com/mig-');
}

/** CPU in cores (millicores below one), bytes in binary units, the rest as counts. Still a valid quantity. */
export function readableAmount(resource: string, amount: bigint): string {
  if (resource === 'cpu') return amount > 0n && amount < 1000n ? `${amount}m` : roundedDown(amount, 1000n);
  if (!BYTE_RESOURCES.test(resource)) return amount.toString();
  const power = Math.min(Math.floor((amount.toString(2).length - 1) / 10), BINARY_SUFFIXES.length - 1);
  return roundedDown(amount, 1n << BigInt(10 * power)) + BINARY_SUFFIXES[power];
}

export function readableQuantity(resource: string, quantity: Quantity): string {
  return readableAmount(resource, parseAmount(resource, quantity));
}

/** Three digits or so. Down, so that what is shown as available really is. */
function roundedDown(amount: bigint, unit: bigint): string {
  const whole = amount / unit;
  if (whole >= 100n) return whole.toString();
  const scale = whole >= 10n ? 10 : 100;
  return String(Number((amount * BigInt(scale)) / unit) / scale);
}

/** A whole percentage, rounded down so that 100 means full. Undefined for a share of nothing. */
export function percentage(part: bigint, whole: bigint): number | undefined {
  return whole === 0n ? undefined : Number((part * 100n) / whole);
}

/** As in kubectl's AGE column: 45s, 3m20s, 47m, 5h12m, 30h, 12d. */
export function readableAge(milliseconds: number): string {
  const seconds = Math.max(0, Math.floor(milliseconds / 1000));
  const minutes = Math.floor(seconds / 60);
  const hours = Math.floor(minutes / 60);
  const days = Math.floor(hours / 24);
  const rest = (count: number, unit: string): string => (count > 0 ? `${count}${unit}` : '');
  if (seconds < 120) return `${seconds}s`;
  if (minutes < 10) return `${minutes}m${rest(seconds % 60, 's')}`;
  if (hours < 3) return `${minutes}m`;
  if (hours < 8) return `${hours}h${rest(minutes % 60, 'm')}`;
  if (days < 2) return `${hours}h`;
  return days < 8 ? `${days}d${rest(hours % 24, 'h')}` : `${days}d`;
}

import { computed, signal } from '@preact/signals';

/** The Date header has whole seconds, so a smaller difference says nothing about the clocks. */
const NOTICEABLE_SKEW_MS = 2000;

const skew = signal(0);

/** The browser's time, to the second. */
export const localTime = signal(Date.now());

/** Ages are measured on the hub's time, so that they are right even if the browser's clock is not. */
export const hubTime = computed(() => localTime.value + skew.value);

export const isVisible = signal(!document.hidden);

function tick(): void {
  localTime.value = Date.now();
  isVisible.value = !document.hidden;
}

setInterval(tick, 1000);
// A hidden tab's timers run seldom, or not at all.
document.addEventListener('visibilitychange', tick);

export function toHubTime(local: number): number {
  return local + skew.value;
}

export function setClockBy(response: Response): void {
  const difference = Date.parse(response.headers.get('date') ?? '') + 500 - Date.now();
  if (Math.abs(difference - skew.peek()) > NOTICEABLE_SKEW_MS) {
    skew.value = difference;
    tick();
  }
}

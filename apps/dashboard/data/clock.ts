import { SharedValue } from './shared-value.js';

/** The Date header has whole seconds, so a smaller difference says nothing about the clocks. */
const NOTICEABLE_SKEW_MS = 2000;

let skew = 0;

/** The hub's time, to the second. Ages are measured on it, so that they are right even if the browser's clock is not. */
export const hubTime = new SharedValue(Date.now());
setInterval(() => hubTime.set(Date.now() + skew), 1000);

export function setClockBy(response: Response): void {
  const difference = Date.parse(response.headers.get('date') ?? '') + 500 - Date.now();
  if (Math.abs(difference - skew) > NOTICEABLE_SKEW_MS) {
    skew = difference;
    hubTime.set(Date.now() + skew);
  }
}

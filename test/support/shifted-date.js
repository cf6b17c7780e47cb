// Preloaded into a process by shifted-clock.ts. It shifts Date by the milliseconds in a file, and leaves timers alone.
import { readFileSync } from 'node:fs';

const trueNow = Date.now;
const readShift = () => Number(readFileSync(process.env.CLOCK_SHIFT_FILE, 'utf8'));

let shift = readShift();
setInterval(() => (shift = readShift()), 20).unref();

Date.now = () => trueNow() + shift;
globalThis.Date = new Proxy(Date, {
  construct: (target, args, subclass) =>
    Reflect.construct(target, args.length > 0 ? args : [Date.now()], subclass),
});

// Asks /livez without pause, and at each message answers with the worst since the last. It has a thread of its own,
// so that the pauses of the load generator are not counted against the hub.
import { readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { parentPort, workerData } from 'node:worker_threads';
import { request } from 'undici';

const GAP_MS = 5;
const { hub, pid } = workerData;

/** The CPU time of the hub's request thread. Unlike the wait, it does not grow on a busy machine. */
const ranMs = () => parseInt(readFileSync(`/proc/${pid}/task/${pid}/schedstat`, 'utf8')) / 1e6;

let isAsked = false;
parentPort.on('message', () => (isAsked = true));
for (let worst = { waited: 0, ran: 0 }; ; await sleep(GAP_MS)) {
  const [start, ranBefore] = [performance.now(), ranMs()];
  await (await request(`${hub}/livez`)).body.dump();
  worst = {
    waited: Math.max(worst.waited, performance.now() - start),
    ran: Math.max(worst.ran, ranMs() - ranBefore),
  };
  if (!isAsked) continue;
  parentPort.postMessage(worst);
  [worst, isAsked] = [{ waited: 0, ran: 0 }, false];
}

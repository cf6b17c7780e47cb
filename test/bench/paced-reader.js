// Reads one URL after another and posts each time taken. It has a thread of its own, so that the pauses of the
// load generator are not counted against the hub.
import { setTimeout as sleep } from 'node:timers/promises';
import { parentPort, workerData } from 'node:worker_threads';
import { request } from 'undici';

const { urls, headers, gapMs, warmUpMs, durationMs } = workerData;
const from = performance.now() + warmUpMs;
const times = [];
for (let index = 0; performance.now() < from + durationMs; index++) {
  const start = performance.now();
  const { statusCode, body } = await request(urls[index % urls.length], { headers });
  await body.text();
  if (statusCode !== 200) throw new Error(`a read got ${statusCode}`);
  if (start >= from) times.push(performance.now() - start);
  await sleep(gapMs);
}
parentPort.postMessage(times);
